// When each pending job should start, and what would start it sooner.
#include "select/forecast/outlook.hpp"

#include "select/forecast/advice.hpp"

namespace fathom::forecast {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t most_futures = 20;
constexpr std::size_t futures_for_advice = 10;
constexpr std::size_t least_futures_for_advice = 4;

// The likely range spans nine tenths of the futures. They know nothing of new users or of a rush of
// jobs, so it reaches further on. It is also wider where there are few.
constexpr double part_outside = 0.05;
constexpr double allowance_for_news = 1.25;
constexpr double widening_for_one_future = 1;

// One in so many pending jobs is advised at once. More would be in each other's way.
constexpr std::size_t jobs_for_each_client = 20;
constexpr std::size_t most_clients = 50;

constexpr Seconds advice_renewed = 2min;
constexpr Seconds advice_lapses = 1h;

// Every job, with the advice that still holds.
Outlook carried_over(const Scene& scene, const Outlook& before) {
    Outlook outlook;
    outlook.reserve(scene.pending.jobs.size());
    for (const live::JobView& job : scene.pending.jobs) {
        const std::uint64_t request = live::request_of(job, scene.pending.uses_of(job));
        const auto [entry, is_first_row] = outlook.try_emplace(job.id, request, job.submit);
        const auto old = before.find(job.id);
        if (is_first_row && old != before.end() && old->second.request == request &&
            old->second.expectation.advised > scene.now - advice_lapses) {
            entry->second.expectation.advised = old->second.expectation.advised;
            entry->second.expectation.advice = old->second.expectation.advice;
        }
    }
    return outlook;
}

std::vector<std::uint32_t> clients_of(const Scene& scene, const Outlook& outlook) {
    std::vector<std::pair<Timestamp, std::uint32_t>> due;
    for (const live::JobView& job : scene.pending.jobs) {
        const Timestamp advised = outlook.at(job.id).expectation.advised.value_or(Timestamp());
        if (job.obstacle.empty() && advised <= scene.now - advice_renewed) {
            due.emplace_back(advised, ~job.id);
        }
    }
    const std::size_t count =
        std::min({due.size(), 1 + outlook.size() / jobs_for_each_client, most_clients});
    std::ranges::partial_sort(due, due.begin() + static_cast<std::ptrdiff_t>(count));
    std::vector<std::uint32_t> clients;
    for (const auto& [advised, complement] : std::span(due).first(count)) {
        clients.push_back(~complement);
    }
    return clients;
}

void set_start(live::Expectation& expectation, Starts& starts, Timestamp now) {
    std::ranges::sort(starts);
    if (starts[starts.size() / 2] == Timestamp::max()) {
        return;
    }
    expectation.start = starts[starts.size() / 2];
    std::erase(starts, Timestamp::max());
    const auto count = static_cast<double>(starts.size());
    const auto outside = static_cast<std::size_t>(part_outside * count);
    const double widening = 1 + widening_for_one_future / (count * count);
    expectation.from = now + std::chrono::floor<Seconds>((starts[outside] - now) / widening);
    const Timestamp latest = starts[starts.size() - 1 - outside];
    // A job that starts at the same time in all of them waits for something that is settled.
    const double reach = latest > starts[outside] ? widening * allowance_for_news : widening;
    expectation.by = now + std::chrono::round<Seconds>((latest - now) * reach);
}

// The last reservation that the job has to sit out.
void set_barrier(live::Expectation& expectation, const Role& role, const Rules& rules) {
    for (const std::uint32_t barrier : role.barriers) {
        const select::AdvanceReservation& reservation = rules.site.reservations[barrier];
        if (!role.fits || expectation.start >= reservation.end) {
            expectation.barrier = rules.is_maintenance[barrier] ? "maintenance" : "a reservation";
            if (!rules.hides_reservations) {
                expectation.barrier_start = reservation.start;
                expectation.barrier_end = reservation.end;
            }
        }
    }
}

// The components of a heterogeneous job start together.
void join_components(const Scene& scene, Outlook& outlook) {
    for (const bool is_gathering : {true, false}) {
        for (const live::JobView& job : scene.pending.jobs) {
            const auto leader = job.het_id != 0 ? outlook.find(job.het_id) : outlook.end();
            if (leader == outlook.end()) {
                continue;
            }
            live::Expectation& own = outlook.at(job.id).expectation;
            live::Expectation& all = leader->second.expectation;
            if (!is_gathering) {
                own = all;
            } else if (all.start && (!own.start || own.start > all.start)) {
                all = own;
            }
        }
    }
}

} // namespace

Outlook look_ahead(const Scene& scene, select::LearningPolicy* policy, const Outlook& before,
                   const Effort& effort) {
    Outlook outlook = carried_over(scene, before);
    const std::vector<std::uint32_t> clients = clients_of(scene, outlook);
    Stage stage(scene, policy, clients);
    std::vector<Starts> futures;
    for (const CpuTime deadline = cpu_time() + effort.all_futures;
         futures.empty() || (futures.size() < most_futures && cpu_time() < deadline);) {
        futures.push_back(stage.play(futures.size(), effort.each_future));
    }

    std::vector<std::size_t> advised;
    Starts starts;
    for (std::size_t index = 0; index < stage.roles().size(); ++index) {
        const Role& role = stage.roles()[index];
        live::Expectation& expectation = outlook.at(role.view->id).expectation;
        starts.clear();
        for (const Starts& future : futures) {
            starts.push_back(future[index]);
        }
        expectation.fits_nowhere = !role.fits;
        set_start(expectation, starts, scene.now);
        set_barrier(expectation, role, *scene.rules);
        if (expectation.start > scene.now && std::ranges::count(clients, role.view->id) > 0) {
            advised.push_back(index);
        }
    }
    join_components(scene, outlook);

    if (futures.size() < least_futures_for_advice) {
        return outlook;
    }
    for (const std::uint32_t client : clients) {
        outlook.at(client).expectation.advised = scene.now;
        outlook.at(client).expectation.advice.clear();
    }
    futures.resize(std::min(futures.size(), futures_for_advice));
    auto advice = advise(stage, advised, futures, effort.each_future, effort.advice);
    for (std::size_t client = 0; client < advised.size(); ++client) {
        const std::uint32_t id = stage.roles()[advised[client]].view->id;
        outlook.at(id).expectation.advice = std::move(advice[client]);
    }
    return outlook;
}

} // namespace fathom::forecast
