#include "select/simulation/main_scheduler.hpp"

namespace fathom::simulation {
namespace {

std::size_t line_of(const Job& job, const select::Site& site) {
    return job.in_reservation ? site.partitions.size() + 1 + job.past->reservation
                              : job.request.partition;
}

} // namespace

MainScheduler::MainScheduler(Controller& controller, const select::SchedulerSettings& settings)
    : controller_(controller), settings_(settings), empty_(controller.nodes()) {}

bool MainScheduler::blocks_partition(const Job& job) const {
    const std::uint32_t priority = job.lift != 0 ? job.lift : job.priority;
    const bool is_high = priority >= settings_.bf_min_prio_reserve;
    if (settings_.bf_min_age_reserve > Seconds(0)) {
        return (is_high && settings_.bf_min_prio_reserve > 0) ||
               (is_high && controller_.now() - job.eligible >= settings_.bf_min_age_reserve);
    }
    return is_high;
}

// In its partition, once the blocked ones have taken theirs.
bool MainScheduler::has_too_few_nodes(const Job& job) const {
    const Request& request = job.request;
    Amount missing = request.piece.packs ? 1 : request.pieces;
    return request.pieces > 0 &&
           !available_.any_shared(controller_.requests().nodes_of_partition(request.partition),
                                  [&](NodeIndex /*node*/) { return --missing == 0; });
}

// No later job gets the nodes that this one might use.
void MainScheduler::block(const Job& job) {
    const Requests& requests = controller_.requests();
    is_blocked_[line_of(job, controller_.site())] = true;
    available_.remove(job.in_reservation ? requests.nodes_of_reservation(job.past->reservation)
                                         : requests.nodes_of_partition(job.request.partition));
}

MainScheduler::Pass MainScheduler::run(bool is_full) {
    const select::Site& site = controller_.site();
    Queue& queue = controller_.queue();
    available_ = controller_.requests().nodes_of_partition(site.partitions.size());
    is_blocked_.assign(site.partitions.size() + 1 + site.reservations.size(), false);
    tested_.assign(site.partitions.size() + 1, 0);
    Pass pass;
    std::size_t depth = 0;
    bool has_blocked = false;
    queue.rewind();
    for (std::size_t place = 0; Job* job = queue.at(place); ++place) {
        if (is_blocked_[line_of(*job, site)] ||
            (settings_.partition_job_depth > 0 &&
             ++tested_[job->request.partition] > settings_.partition_job_depth)) {
            continue;
        }
        if (!is_full && depth++ > settings_.default_queue_depth) {
            pass.was_cut_short = true;
            break;
        }
        if (const std::string_view obstacle = controller_.obstacle_of(*job); !obstacle.empty()) {
            if (settings_.assoc_limit_stop && !job->in_reservation) {
                block(*job);
            }
            continue;
        }
        if (has_blocked && has_too_few_nodes(*job)) {
            controller_.plugin().on_refusal(*job);
            block(*job);
            continue;
        }
        usable_ = *job->request.eligible;
        controller_.leave_out_reserved(*job, usable_);
        usable_.keep(available_);
        if (controller_.try_start(*job, usable_)) {
            ++pass.started;
            continue;
        }
        controller_.plugin().on_refusal(*job);
        // A job that its usable nodes could not run even if they were idle holds nobody back.
        const bool is_kept_out = (has_blocked || !site.reservations.empty()) &&
                                 !empty_.select(job->request, usable_, parts_);
        if (!select::fits(job->request.pooled, controller_.free())) {
            if (settings_.bf_licenses) {
                break;
            }
        } else if (!is_kept_out && blocks_partition(*job)) {
            has_blocked = true;
            block(*job);
            if (available_.empty()) {
                break;
            }
        }
    }
    if (pass.started > 0) {
        queue.drop_started();
    }
    return pass;
}

} // namespace fathom::simulation
