#include "select/simulation/backfill.hpp"

namespace fathom::simulation {
namespace {

// No plan reaches further, whatever the window.
constexpr Seconds horizon = 1000 * select::no_limit;

bool asks_the_same(const Job& one, const Job& other) {
    const Request& own = one.request;
    const Request& others = other.request;
    return one.limit() == other.limit() && own.pieces == others.pieces &&
           own.eligible == others.eligible && own.victims == others.victims &&
           own.piece == others.piece && own.pooled == others.pooled;
}

} // namespace

void Backfill::line_up() {
    Queue& queue = controller_.queue();
    line_.clear();
    counts_.clear();
    const auto is_past = [&](std::size_t most, std::uint64_t group, std::uint32_t member) {
        return most > 0 && ++counts_[group << 32U | member] > most;
    };
    queue.rewind();
    for (std::size_t place = 0; line_.size() < settings_.bf_max_job_test; ++place) {
        Job* job = queue.at(place);
        if (job == nullptr) {
            break;
        }
        if (controller_.obstacle_of(*job).empty() &&
            !is_past(settings_.bf_max_job_part, 0, job->request.partition) &&
            !is_past(settings_.bf_max_job_assoc, 1, job->past->association) &&
            !is_past(settings_.bf_max_job_user, 2, job->past->job.user)) {
            line_.push_back(job);
        }
    }
}

select::Timeline& Backfill::pools() {
    if (!std::exchange(has_pools_, true)) {
        releases_.begin(controller_.now(), controller_.free(), controller_.running());
        pools_.begin(releases_);
    }
    return pools_;
}

// Leaves the nodes that the job may have now in usable_.
bool Backfill::could_start(const Job& job) {
    const Request& request = job.request;
    if (!controller_.might_start(job) ||
        (has_pools_ && !pools_.fits_now(request.pooled, job.limit() + margin_))) {
        return false;
    }
    usable_ = *request.eligible;
    parts_.clear();
    if (request.pieces == 0) {
        return true;
    }
    nodes_.leave_out_booked(job, usable_);
    return request.victims != 0 || controller_.nodes().select(request, usable_, parts_);
}

// The plans of the jobs behind the last that could still start change nothing.
void Backfill::trim_line(std::size_t done) {
    if (!room_of_last_.empty() && line_.back()->request.pooled.empty() &&
        nodes_.leaves_free(*line_.back(), room_of_last_)) {
        return;
    }
    while (line_.size() > done && !could_start(*line_.back())) {
        line_.pop_back();
    }
    room_of_last_ = parts_;
}

bool Backfill::try_start(Job& job) {
    if (!could_start(job) || !controller_.obstacle_of(job).empty()) {
        return false;
    }
    room_of_last_.clear();
    const std::size_t running = controller_.running().size();
    if (!controller_.try_start(job, usable_)) {
        if (controller_.running().size() < running) {
            nodes_.forget_openings();
            last_ = nullptr;
        }
        return false;
    }
    if (has_pools_) {
        pools_.book(job.request.pooled, Seconds(0), job.limit());
    }
    nodes_.forget_openings();
    return true;
}

bool Backfill::may_book(const Job& job) const {
    const std::uint32_t qos = job.past->qos;
    const std::uint32_t priority = job.lift != 0 ? job.lift : job.priority;
    return (qos == select::none || !controller_.site().qos[qos].no_reserve) &&
           (settings_.bf_job_part_count_reserve == 0 ||
            booked_in_[job.request.partition] < settings_.bf_job_part_count_reserve) &&
           priority >= settings_.bf_min_prio_reserve &&
           controller_.now() - job.eligible >= settings_.bf_min_age_reserve &&
           // A job that lacks a license is passed by without bf_licenses, and even with it as long
           // as the site has any reservation that is not the job's own.
           ((settings_.bf_licenses && (job.in_reservation || !controller_.has_reservations())) ||
            select::fits(job.request.pooled, controller_.free()));
}

void Backfill::book(const Job& job) {
    const Request& request = job.request;
    const bool plans_pools = settings_.bf_licenses && !request.pooled.empty();
    const Seconds latest = settings_.bf_window.value_or(horizon);
    std::optional<Seconds> start =
        last_ != nullptr && asks_the_same(job, *last_) ? last_start_ : Seconds(0);
    if (start && request.pieces > 0) {
        usable_ = *request.eligible;
        controller_.plugin().narrow(job, usable_);
    }
    for (std::optional<Seconds> tried; start && start != tried;) {
        start =
            plans_pools ? pools().earliest(request.pooled, job.limit() + margin_, *start) : start;
        tried = start;
        if (start && request.pieces > 0) {
            start = nodes_.earliest(job, usable_, *start, latest);
        }
        tried = plans_pools ? tried : start;
    }
    last_ = &job;
    last_start_ = start <= latest ? start : std::nullopt;
    if (!last_start_) {
        return;
    }
    const Seconds now = controller_.now().time_since_epoch();
    const auto rounded = [&](Seconds time) {
        return time - (now + time) % settings_.bf_resolution;
    };
    const Seconds end = rounded(*start + job.limit() + settings_.bf_resolution - Seconds(1));
    if (plans_pools) {
        pools_.book(request.pooled, *start, end);
    }
    if (request.pieces > 0) {
        nodes_.book(job, rounded(*start), end);
    }
    ++booked_in_[request.partition];
}

std::size_t Backfill::run() {
    line_up();
    nodes_.begin();
    has_pools_ = false;
    last_ = nullptr;
    room_of_last_.clear();
    booked_in_.assign(controller_.site().partitions.size() + 1, 0);
    std::size_t started = 0;
    bool has_changed = true;
    for (std::size_t place = 0; place < line_.size(); ++place) {
        if (has_changed) {
            trim_line(place);
        }
        if (place == line_.size()) {
            break;
        }
        Job& job = *line_[place];
        has_changed = try_start(job);
        if (has_changed && ++started == settings_.bf_max_job_start) {
            break;
        }
        if (!has_changed && may_book(job) && controller_.obstacle_of(job).empty()) {
            book(job);
            has_changed = last_start_.has_value();
        }
    }
    if (started > 0) {
        controller_.queue().drop_started();
    }
    return started;
}

} // namespace fathom::simulation
