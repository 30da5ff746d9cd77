// Steers the stock plugin away from nodes where a job would strand devices.
#include "plugins/select/placer.hpp"

#include <algorithm>

namespace fathom::planner {

std::unique_ptr<live::NodeTable> Placer::install(std::unique_ptr<live::NodeTable> table) {
    if (table != nullptr) {
        for (const live::JobView& job : since_view_.jobs) {
            table->take(job, since_view_.uses_of(job));
        }
    }
    since_view_.clear();
    return std::exchange(table_, std::move(table));
}

void Placer::note(const job_record& job, live::Amount sign) {
    if (table_ == nullptr) {
        return;
    }
    const live::JobView& view = reader_.add_allocation(job, since_view_);
    const auto added = std::span(since_view_.uses).subspan(view.first_use);
    for (live::Use& use : added) {
        use.amount *= sign;
    }
    table_->take(view, added);
}

bool Placer::choose(const slurm::JobTest& test, const std::function<bool()>& stock) {
    // Fewer nodes to choose from would change whom a job preempts.
    if (table_ == nullptr || test.may_preempt ||
        test.purpose == slurm::JobTest::Purpose::estimate) {
        return stock();
    }
    request_.clear();
    const live::JobView& job = reader_.add_request(*test.job, request_);
    const live::Shape& shape = table_->shape_of(job, request_.uses);
    if (!shape.is_steered) {
        return stock();
    }
    using For = live::NodeTable::For;
    const For purpose =
        test.purpose == slurm::JobTest::Purpose::start ? For::start : For::reservation;
    return std::ranges::any_of(table_->offers(shape, slurm::nodes_of(test), purpose),
                               [&](const std::vector<live::NodeIndex>& nodes) {
                                   slurm::set_nodes(test, nodes);
                                   return stock();
                               });
}

} // namespace fathom::planner
