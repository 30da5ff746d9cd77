// Whom a job preempts, and what becomes of them.
#include "select/simulation/controller.hpp"

#include <ranges>

namespace fathom::simulation {
namespace {

// Until the credential of its last run has expired.
constexpr Seconds requeue_delay{121};

bool is_on_any(const Job& job, const NodeSet& nodes) {
    return std::ranges::any_of(job.parts, [&](Part part) { return nodes.contains(part.node); });
}

} // namespace

void Controller::preempt(Job& victim) {
    history_.preemptions.push_back({victim.id(), victim.start, now_});
    if (victim.request.when_preempted == select::PreemptMode::requeue) {
        requeues_.emplace(now_ + requeue_delay, victim.id());
    }
    stop(victim, false);
}

bool Controller::preempt_for(Job& job, const NodeSet& usable) {
    const Request& request = job.request;
    // No job is preempted for its licenses. Without nodes, though, the pools are the machine.
    const bool frees_pools = site().nodes.empty();
    if (!frees_pools && !select::fits(request.pooled, free_)) {
        return false;
    }
    std::vector<Job*> candidates;
    for (const select::RunningJob& running : running_) {
        Job* other = by_id_[running.job->id];
        if ((other->request.prey & request.victims) != 0 &&
            (frees_pools || is_on_any(*other, usable))) {
            candidates.push_back(other);
        }
    }
    if (candidates.empty()) {
        return false;
    }
    std::ranges::sort(candidates, {}, [&](const Job* other) {
        const auto youth = -other->start.time_since_epoch().count();
        return site().preemption.youngest_first
                   ? std::tuple(youth, std::size_t{0}, other->id())
                   : std::tuple(std::int64_t{other->request.worth}, other->parts.size(), other->id());
    });

    Nodes nodes = nodes_;
    select::Amounts free = free_;
    const auto set_aside = [&](const Job* other, bool is_gone) {
        (nodes.*(is_gone ? &Nodes::release : &Nodes::take))(other->request.piece, other->parts);
        (is_gone ? select::release : select::take)(other->request.pooled, free);
    };
    const auto has_room = [&] {
        return select::fits(request.pooled, free) && nodes.select(request, usable, job.parts);
    };
    const auto last = std::ranges::find_if(candidates, [&](const Job* other) {
        set_aside(other, true);
        return has_room();
    });
    if (last == candidates.end()) {
        return false;
    }
    // Each that is not in the way of the nodes that were found is spared, the worthiest first.
    const auto is_in_place = [&] {
        return select::fits(request.pooled, free) && std::ranges::all_of(job.parts, [&](Part part) {
                   return nodes.room_on(part.node, request.piece) >= part.pieces;
               });
    };
    for (Job* other : std::span(candidates.begin(), last + 1) | std::views::reverse) {
        set_aside(other, false);
        if (!is_in_place()) {
            set_aside(other, true);
            preempt(*other);
        }
    }
    return true;
}

} // namespace fathom::simulation
