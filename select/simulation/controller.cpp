#include "select/simulation/controller.hpp"

#include <numeric>

namespace fathom::simulation {
namespace {

// An outset's first job may have a begin time that is yet to come.
Timestamp first_moment_of(const select::Workload& workload, const Outset* outset) {
    return outset != nullptr && outset->jobs > 0 ? workload.begin : workload.first_moment();
}

} // namespace

Controller::Controller(const select::Workload& workload, const Outset* outset)
    : workload_(&workload), outset_(outset), requests_(workload),
      multifactor_(workload.site, first_moment_of(workload, outset)), limits_(workload.site),
      nodes_(workload.site, requests_), free_(select::capacities(workload.site.resources)),
      firmly_free_(free_), now_(first_moment_of(workload, outset)), by_id_(workload.jobs.size()) {
    history_.starts.resize(workload.jobs.size());
    for (const select::AdvanceReservation& reservation : workload.site.reservations) {
        edges_.insert(edges_.end(), {reservation.start, reservation.end});
    }
    std::erase_if(edges_, [&](Timestamp edge) { return edge < now_; });
    std::ranges::sort(edges_, std::greater());
    take_backlog();
}

void Controller::branch_from(const Controller& trunk) {
    *this = trunk;
    plugin_ = &stock_;
    spare_.clear();
    queue_ = {};
    for (std::size_t place = 0; place < jobs_.size(); ++place) {
        Job& job = jobs_[place];
        if (trunk.by_id_[job.id()] != &trunk.jobs_[place]) {
            spare_.push_back(&job);
            continue;
        }
        by_id_[job.id()] = &job;
        job.lift = 0;
        if (job.is_pending) {
            queue_.add(job);
        }
    }
}

Timestamp Controller::next_event() const {
    const auto first_of = [](const Events& events) {
        return events.empty() ? Timestamp::max() : events.top().first;
    };
    const auto& jobs = workload_->jobs;
    return std::min({arrived_ < jobs.size() ? jobs[arrived_].job.eligible : Timestamp::max(),
                     first_of(endings_), first_of(requeues_),
                     edges_.empty() ? Timestamp::max() : edges_.back()});
}

bool Controller::advance(Timestamp time) {
    now_ = time;
    if (next_event() > now_) {
        return false;
    }
    for (; !endings_.empty() && endings_.top().first <= now_; endings_.pop()) {
        // The end of a run that was preempted is still listed.
        if (Job* job = by_id_[endings_.top().second];
            job != nullptr && !job->is_pending && job->start + job->past->runtime <= now_) {
            stop(*job, true);
        }
    }
    pass_reservation_edges();
    for (; !requeues_.empty() && requeues_.top().first <= now_; requeues_.pop()) {
        submit(workload_->jobs[requeues_.top().second], now_);
    }
    const auto& jobs = workload_->jobs;
    for (; arrived_ < jobs.size() && jobs[arrived_].job.eligible <= now_; ++arrived_) {
        submit(jobs[arrived_], now_);
    }
    return true;
}

// Slurm holds a job whose reservation is over. The trace says that it ran, so here it waits on
// among the others.
void Controller::pass_reservation_edges() {
    if (edges_.empty() || edges_.back() > now_) {
        return;
    }
    std::erase_if(edges_, [&](Timestamp edge) { return edge <= now_; });
    for (Job* job : queue_.jobs()) {
        if (job->in_reservation && site().reservations[job->past->reservation].end <= now_) {
            describe(*job);
            queue_.note_new_priorities();
            plugin_->on_pending(*job);
        }
    }
    plugin_->on_reservations_changed();
}

void Controller::describe(Job& job) {
    const std::uint32_t reservation = job.past->reservation;
    job.in_reservation = reservation != select::none && now_ < site().reservations[reservation].end;
    requests_.cut(*job.past, job.in_reservation, job.request);
    const std::uint32_t safety = 0x3fff - std::min(job.request.preemptors, 0x3fffU);
    job.level = safety << 17U | std::uint32_t{job.in_reservation} << 16U | job.request.tier;
}

void Controller::submit(const select::PastJob& past, Timestamp eligible) {
    // With INCR_ONLY, a job would keep a first priority that was out of date.
    if (site().priority.only_increases) {
        update_priorities();
    }
    if (spare_.empty()) {
        spare_.push_back(&jobs_.emplace_back());
    }
    Job& job = *spare_.back();
    spare_.pop_back();
    by_id_[past.job.id] = &job;
    job.past = &past;
    job.eligible = eligible;
    job.is_pending = true;
    job.lift = 0;
    job.obstacle = {};
    describe(job);
    job.factors = multifactor_.fixed_factors(past);
    if (outset_ != nullptr && !outset_->merits.empty()) {
        const auto& [standing, priority] = outset_->merits[past.job.id];
        job.factors.standing = standing;
        job.factors.sum += std::reduce(standing.parts.begin(), standing.parts.end());
        const double usual = multifactor_.priority_of(past, job.factors, eligible);
        job.factors.sum += priority != 0 ? priority - usual : 0;
    }
    job.priority = multifactor_.priority_of(past, job.factors, eligible);
    queue_.add(job);
    plugin_->on_pending(job);
}

bool Controller::update_priorities() {
    if (!multifactor_.advance(now_)) {
        return false;
    }
    for (Job* job : queue_.jobs()) {
        const std::uint32_t priority =
            multifactor_.priority_of(*job->past, job->factors, job->eligible);
        if (std::exchange(job->priority, priority) != priority) {
            plugin_->on_priority(*job);
        }
    }
    queue_.note_new_priorities();
    return true;
}

std::string_view Controller::obstacle_of(const Job& job) const {
    if (job.in_reservation && now_ < site().reservations[job.past->reservation].start) {
        return "Reservation";
    }
    const std::string_view obstacle = limits_.has_any() ? limits_.obstacle_of(*job.past) : "";
    if (obstacle.empty() || !limits_.counts_nodes() || !might_start(job)) {
        return obstacle;
    }
    // A node that its group has already does not count again.
    NodeSet usable = *job.request.eligible;
    leave_out_reserved(job, usable);
    return nodes_.select(job.request, usable, scratch_)
               ? limits_.obstacle_of(*job.past, indexes_of(scratch_))
               : obstacle;
}

std::span<const NodeIndex> Controller::indexes_of(const Parts& parts) const {
    indexes_.clear();
    std::ranges::transform(parts, std::back_inserter(indexes_), &Part::node);
    return indexes_;
}

bool Controller::might_start_any() {
    const Request* unfit = nullptr; // the last that found too few nodes
    return std::ranges::any_of(queue_.jobs(), [&](const Job* job) {
        const Request& request = job->request;
        if (!might_start(*job) || !obstacle_of(*job).empty()) {
            return false;
        }
        if (request.victims != 0 && firmly_free_ != free_) {
            return true;
        }
        if (unfit != nullptr && request.eligible == unfit->eligible &&
            request.pieces >= unfit->pieces && request.piece == unfit->piece) {
            return false;
        }
        unfit = &request;
        return nodes_.select(request, *request.eligible, scratch_);
    });
}

void Controller::leave_out_reserved(const Job& job, NodeSet& usable) const {
    const auto& reservations = site().reservations;
    for (std::uint32_t index = 0; !job.in_reservation && index < reservations.size(); ++index) {
        if (reservations[index].end > now_ && reservations[index].start < now_ + job.limit()) {
            usable.remove(requests_.nodes_of_reservation(index));
        }
    }
}

bool Controller::try_start(Job& job, const NodeSet& usable) {
    if (!might_start(job)) {
        return false;
    }
    const bool has_room =
        select::fits(job.request.pooled, free_) &&
        (job.request.pieces == 0 || plugin_->choose(job, nodes_, usable, job.parts));
    if (!has_room && job.request.victims != 0) {
        preempt_for(job, usable);
    }
    if (!has_room || (limits_.counts_nodes() && job.request.pieces > 0 &&
                      !limits_.obstacle_of(*job.past, indexes_of(job.parts)).empty())) {
        return false;
    }
    start(job, now_);
    return true;
}

// With a negative sign, what the job holds comes free.
void Controller::account(const Job& job, Amount sign) {
    for (const select::Need& need : job.held) {
        free_[need.resource] -= sign * need.amount;
        firmly_free_[need.resource] -= job.request.prey == 0 ? sign * need.amount : 0;
    }
    if (limits_.has_any()) {
        (limits_.*(sign > 0 ? &Limits::start : &Limits::stop))(*job.past, job.held,
                                                               indexes_of(job.parts));
    }
    (multifactor_.*(sign > 0 ? &Multifactor::start : &Multifactor::stop))(*job.past, job.held,
                                                                          now_);
    (nodes_.*(sign > 0 ? &Nodes::take : &Nodes::release))(job.request.piece, job.parts);
}

void Controller::start(Job& job, Timestamp since) {
    job.is_pending = false;
    job.start = since;
    job.parts.resize(job.request.pieces == 0 ? 0 : job.parts.size());
    job.held.clear();
    for (const Part& part : job.parts) {
        nodes_.for_each_holding(job.request.piece, part,
                                [&](select::ResourceId resource, Amount amount) {
                                    select::add_need(job.held, resource, amount);
                                });
    }
    job.held.insert(job.held.end(), job.request.pooled.begin(), job.request.pooled.end());
    account(job, 1);

    const select::RunningJob started{&job.past->job, since};
    running_.insert(
        std::ranges::upper_bound(running_, started.deadline(), {}, &select::RunningJob::deadline),
        started);
    history_.starts[job.id()] = since;
    endings_.emplace(since + job.past->runtime, job.id());
    plugin_->on_start(job);
}

void Controller::stop(Job& job, bool ran_its_course) {
    account(job, -1);
    const auto first = std::ranges::lower_bound(running_, job.start + job.limit(), {},
                                                &select::RunningJob::deadline);
    running_.erase(
        std::ranges::find(first, running_.end(), &job.past->job, &select::RunningJob::job));
    plugin_->on_end(job, ran_its_course);
    by_id_[job.id()] = nullptr;
    spare_.push_back(&job);
}

} // namespace fathom::simulation
