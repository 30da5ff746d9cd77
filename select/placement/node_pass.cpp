#include "select/placement/node_pass.hpp"

namespace fathom::select {

std::optional<Allocation> NodePass::place(const Job& job, Placing placing) const {
    const auto ends_first =
        std::ranges::lower_bound(shadows_, now_ + job.limit, {}, &Shadow::start);
    const std::span outlasted(shadows_.begin(), ends_first);
    if (std::ranges::any_of(refusals_, [&](const Refusal& refusal) {
            return refusal.outlasted <= outlasted.size() &&
                   layout_->needs_as_much(job, *refusal.job);
        })) {
        return std::nullopt;
    }
    if (!layout_->has_room(job, free_)) {
        refusals_.push_back({&job, 0});
        return std::nullopt;
    }
    NodeAmounts usable = free_;
    for (const Shadow& shadow : outlasted) {
        usable.limit_to(shadow.spare);
    }
    if (!layout_->has_room(job, usable)) {
        refusals_.push_back({&job, outlasted.size()});
        return std::nullopt;
    }
    return layout_->place(job, usable, placing);
}

void NodePass::start(const Job& job, const Allocation& allocation) {
    free_.take(allocation);
    started_.emplace(job.id, allocation);
    for (Shadow& shadow : shadows_) {
        if (now_ + job.limit > shadow.start) {
            shadow.spare.take(allocation);
        }
    }
}

const Allocation& NodePass::allocation_of(const Job& job) const {
    const auto started = started_.find(job.id);
    return started != started_.end() ? started->second : layout_->allocation_of(job);
}

std::optional<Timestamp> NodePass::reserve(const Job& job, std::span<const RunningJob> running,
                                           Timestamp not_before) {
    Shadow shadow{not_before, free_};
    for (const RunningJob& next : running) {
        if (next.deadline() > shadow.start && layout_->has_room(job, shadow.spare)) {
            break;
        }
        shadow.start = std::max(shadow.start, next.deadline());
        shadow.spare.release(allocation_of(*next.job));
    }
    const auto allocation = layout_->place(job, shadow.spare, Placing::sparing);
    if (!allocation) {
        return std::nullopt;
    }
    shadow.spare.take(*allocation);
    std::erase_if(refusals_, [](const Refusal& refusal) { return refusal.outlasted > 0; });
    const auto later = std::ranges::upper_bound(shadows_, shadow.start, {}, &Shadow::start);
    return shadows_.insert(later, std::move(shadow))->start;
}

} // namespace fathom::select
