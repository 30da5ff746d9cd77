// Chooses the jobs that a forecast plays: those that run, the head of the queue, and recent
// arrivals.
#include "select/forecast/stage.hpp"

#include "select/simulation/limits.hpp"
#include "select/simulation/replay.hpp"

#include <ctime>

namespace fathom::forecast {
namespace {

// So many pending jobs are played, and each partition has an equal part of them at least.
constexpr std::size_t played_depth = 500;
constexpr std::size_t least_depth = 20;

constexpr std::size_t most_arrivals = 2000;
constexpr Seconds shortest_period = std::chrono::minutes(10);
constexpr double highest_load = 2; // of arrivals, as a multiple of what a partition can do

// Priorities are worked out this often in the time that a running job typically has left, at most.
constexpr int calculations_in_a_run = 10;

// Whether the simulated Slurm knows when the job's obstacle ends.
bool is_foreseeable(const live::JobView& view, const select::PastJob& job, Timestamp now) {
    if (view.obstacle == "Reservation") {
        return job.reservation != select::none;
    }
    return view.obstacle.empty() || simulation::is_modelled_limit(view.obstacle) ||
           (view.obstacle == "BeginTime" && view.eligible > now);
}

template <typename Visit>
void for_each_job(const live::JobTable& table, Visit visit) {
    for (std::span<const live::JobView> rest = table.jobs; !rest.empty();) {
        const auto next = std::ranges::find_if(
            rest, [&](const live::JobView& row) { return row.id != rest.front().id; });
        visit(std::span(rest.begin(), next), table.uses_of(rest.front()));
        rest = {next, rest.end()};
    }
}

} // namespace

CpuTime cpu_time() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return Seconds(time.tv_sec) + CpuTime(time.tv_nsec);
}

Stage::Stage(const Scene& scene, select::LearningPolicy* policy,
             std::span<const std::uint32_t> guests)
    : scene_(scene), policy_(policy) {
    workload_.begin = scene.now;
    cast_running(present_);
    cast_pending(present_, guests);
    cast_arrivals();
    for (select::JobId id = 0; id < present_.size(); ++id) {
        Actor& actor = present_[id];
        if (actor.role == SIZE_MAX) {
            outset_.allocations.push_back(std::move(actor.parts));
        } else if (actor.task == 0) {
            roles_[actor.role].place = id;
        }
    }
    outset_.jobs = present_.size();
}

void Stage::cast_running(std::vector<Actor>& actors) {
    std::vector<Seconds> left;
    for_each_job(scene_.running, [&](std::span<const live::JobView> rows, Uses uses) {
        const live::JobView& view = rows.front();
        if (!casting_.knows(view, uses)) {
            return;
        }
        Actor& actor = actors.emplace_back(Actor{.view = &view});
        actor.job = casting_.running(view, uses, actor.parts);
        select::Job& job = actor.job.job;
        const Seconds elapsed = actor.job.head_start =
            std::max(scene_.now - view.start, Seconds(0));
        job.eligible = std::min(job.eligible, scene_.now - elapsed);
        job.limit = std::max(job.limit, elapsed + Seconds(1));
        left.push_back(scene_.experience.predict(job, elapsed) - elapsed);
    });
    if (!left.empty()) {
        std::ranges::nth_element(left, left.begin() + std::ssize(left) / 2);
        Seconds& period = workload_.site.priority.period;
        period = std::max(period, left[left.size() / 2] / calculations_in_a_run);
    }
}

void Stage::cast_pending(std::vector<Actor>& actors, std::span<const std::uint32_t> guests) {
    // A job at a limit holds nobody up, so those of each user are in a line of their own.
    const auto line_of = [](const Role& role) {
        return std::pair(role.job.partition, role.view->obstacle.empty() ? 0 : role.view->user + 1);
    };
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> lines;
    for_each_job(scene_.pending, [&](std::span<const live::JobView> rows, Uses uses) {
        if (!casting_.knows(rows.front(), uses)) {
            return;
        }
        Role role{.view = rows.data(), .job = casting_.waiting(rows, uses)};
        if (is_foreseeable(*role.view, role.job, scene_.now)) {
            lines.try_emplace(line_of(role));
            roles_.push_back(std::move(role));
        }
    });
    const auto open_lines =
        std::ranges::count_if(lines, [](const auto& line) { return line.first.second == 0; });
    const std::size_t depth = std::max(played_depth / std::max(open_lines, 1L), least_depth);
    std::size_t obstructed = 0;
    for (Role& role : roles_) {
        std::size_t& played = lines[line_of(role)];
        const bool is_open = role.view->obstacle.empty();
        const std::size_t room =
            is_open ? depth - played : std::min(least_depth - played, played_depth - obstructed);
        role.tasks = std::min<std::size_t>(role.view->tasks, room);
        played += role.tasks;
        obstructed += is_open ? 0 : role.tasks;
        if (std::ranges::count(guests, role.view->id) > 0) {
            role.tasks = std::max(role.tasks, 1U);
        }
    }
    check_fits();

    const auto first = std::ssize(actors);
    for (std::size_t index = 0; index < roles_.size(); ++index) {
        const Role& role = roles_[index];
        for (std::uint32_t task = 0; role.fits && task < role.tasks; ++task) {
            actors.push_back({.job = role.job, .view = role.view, .task = task, .role = index});
        }
    }
    // Under priority/basic, a job's place in the workload is its priority.
    std::ranges::stable_sort(std::span(actors).subspan(first), {}, [](const Actor& actor) {
        return std::pair(~actor.view->priority, actor.view->id);
    });
}

void Stage::check_fits() {
    const auto objection_to = simulation::make_admission(workload_);
    simulation::Requests requests(workload_);
    const simulation::Nodes empty(workload_.site, requests);
    const auto& reservations = workload_.site.reservations;
    simulation::Request request;
    simulation::Parts parts;
    for (Role& role : roles_) {
        role.fits = role.tasks == 0 || objection_to(role.job).empty();
        if (role.tasks == 0 || !role.fits || role.job.reservation != select::none) {
            continue;
        }
        requests.cut(role.job, false, request);
        for (std::uint32_t index = 0; index < reservations.size(); ++index) {
            select::NodeSet beside = *request.eligible;
            beside.remove(requests.nodes_of_reservation(index));
            if (!empty.select(request, beside, parts)) {
                role.barriers.push_back(index);
                const auto gap = scene_.rules->gaps.find(index);
                const Seconds first_gap = reservations[index].start - scene_.now;
                role.fits = role.fits && (gap == scene_.rules->gaps.end() ||
                                          role.job.job.limit <= std::max(gap->second, first_gap));
            }
        }
        std::ranges::sort(role.barriers, {},
                          [&](std::uint32_t index) { return reservations[index].start; });
    }
}

void Stage::cast_arrivals() {
    const Timestamp since = std::min(scene_.ended.complete_since(), scene_.now);
    struct Arrival {
        std::span<const live::JobView> rows;
        Uses uses;
        bool is_running = false;
    };
    std::vector<Arrival> arrivals;
    const auto offer = [&](std::span<const live::JobView> rows, Uses uses, bool is_running) {
        const live::JobView& view = rows.front();
        if (view.eligible >= since && view.eligible <= scene_.now && view.obstacle.empty() &&
            view.terms.reservation == live::no_term && casting_.knows(view, uses)) {
            arrivals.push_back({rows, uses, is_running});
        }
    };
    for_each_job(scene_.running, [&](auto rows, Uses uses) { offer(rows, uses, true); });
    for_each_job(scene_.pending, [&](auto rows, Uses uses) { offer(rows, uses, false); });
    for (const EndedJobs::Job& job : scene_.ended.jobs()) {
        offer({&job.view, 1}, job.request, false);
    }
    std::ranges::sort(arrivals, std::greater(), [](const Arrival& arrival) {
        return std::pair(arrival.rows.front().eligible, arrival.rows.front().id);
    });
    const bool is_cut = arrivals.size() > most_arrivals;
    arrivals.resize(std::min(arrivals.size(), most_arrivals));

    const auto objection_to = simulation::make_admission(workload_);
    for (const Arrival& arrival : arrivals) {
        Actor actor{.view = arrival.rows.data()};
        actor.job = arrival.is_running ? casting_.running(*actor.view, arrival.uses, actor.parts)
                                       : casting_.waiting(arrival.rows.first(1), arrival.uses);
        if (objection_to(actor.job).empty()) {
            arrivals_.push_back(std::move(actor));
        }
    }
    std::ranges::reverse(arrivals_);
    // What came in a short while is not taken to go on coming at that rate.
    const Timestamp begin = is_cut ? arrivals.back().rows.front().eligible : since;
    std::vector<RealSeconds> works(workload_.site.partitions.size() + 1);
    for (const Actor& actor : arrivals_) {
        works[actor.job.partition] +=
            casting_.share_of(actor.job) * scene_.experience.forecast(actor.job.job).mean();
    }
    period_ = std::chrono::ceil<Seconds>(
        std::max({RealSeconds(scene_.now - begin + Seconds(1)), RealSeconds(shortest_period),
                  scene_.experience.max_wait(), std::ranges::max(works) / highest_load}));
}

} // namespace fathom::forecast
