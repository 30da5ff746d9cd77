#include "select/mrsch/senses.hpp"

#include "select/resource_weights.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace fathom::select::mrsch {
namespace {

// The goal's fixed part: what the agent gives for utilisation, and for each sum over the queue.
constexpr float utilisation_worth = 0.8F;
constexpr Burden burden_worth{-0.4F, -0.6F, -1.2F, -1.0F};

// log2 to within 0.09, read off the bits: quick, and the same with every C library.
float rough_log(float value) {
    const auto bits = std::bit_cast<std::int32_t>(std::max(value, 0x1p-14F));
    return static_cast<float>(bits) * 0x1p-23F - 127;
}

void sense_window(std::span<const JobState> window, MachineState& machine) {
    const float part = 1 / static_cast<float>(window.size());
    float strongest_claim = std::numeric_limits<float>::lowest();
    for (const JobState& job : window) {
        machine.can_start += part * job.can_start;
        machine.log_runtime += part * job.log_runtime;
        machine.log_size += part * job.log_size;
        const float claim = job.age + job.size - job.log_runtime - job.log_stretch;
        if (job.can_start < 0 && claim > strongest_claim) {
            strongest_claim = claim;
            machine.rival_age = job.age;
            machine.rival_size = job.size;
            machine.rival_log_runtime = job.log_runtime;
            machine.rival_log_ready_in = job.log_ready_in;
        }
    }
}

} // namespace

float Senses::in_limits(RealSeconds time) const {
    return static_cast<float>(time / scale_.typical_limit);
}

float Senses::age_of(const Job& job) const {
    const double age = RealSeconds(snapshot_->now - job.eligible) / knowledge_->max_wait;
    return static_cast<float>(std::clamp(age, 0.0, 2.0));
}

float Senses::size_of(const Job& job) const {
    float size = 1e-9F;
    for (const Need& need : job.demand) {
        size = std::max(size, static_cast<float>(need.amount) * unit_share_[need.resource]);
    }
    // While nodes are down, a job may ask for more than there is.
    return std::min(size, 1.0F);
}

void Senses::choose_slots() {
    const auto resources = snapshot_->resources;
    weights_ = resource_weights(*snapshot_);
    by_weight_.resize(resources.size());
    std::iota(by_weight_.begin(), by_weight_.end(), 0);
    std::ranges::sort(by_weight_, {}, [&](ResourceId id) { return std::pair(-weights_[id], id); });

    scale_.goal = {};
    scale_.slot.resize(resources.size());
    for (std::size_t rank = 0; rank < resources.size(); ++rank) {
        const ResourceId id = by_weight_[rank];
        scale_.slot[id] = std::min(rank, slots - 1);
        scale_.goal[scale_.slot[id]] += static_cast<float>(weights_[id]);
    }
    unit_share_.clear();
    scale_.slot_share.clear();
    for (ResourceId id = 0; id < resources.size(); ++id) {
        unit_share_.push_back(static_cast<float>(share_of({id, 1}, resources)));
        const float slot_weight = std::max(scale_.goal[scale_.slot[id]], 1e-9F);
        scale_.slot_share.push_back(unit_share_[id] * static_cast<float>(weights_[id]) /
                                    slot_weight);
    }
}

void Senses::count_waiting(const Job& job, float sign) {
    const float age = age_of(job);
    const Burden burden = burden_of(size_of(job), in_limits(job.limit), age);
    for (std::size_t sum = 0; sum < burden.size(); ++sum) {
        waiting_[sum] += sign * burden[sum];
    }
    oldest_ = std::max(oldest_, age);
}

void Senses::sum_up_queue() {
    // A few jobs with no limit must not make all the others look equally short.
    constexpr Seconds longest_counted = std::chrono::days(14);
    float sizes = 1e-9F;
    float work = 0;
    const auto add = [&](const Job& job) {
        const float size = size_of(job);
        sizes += size;
        work += size * static_cast<float>(std::min(job.limit, longest_counted).count());
    };
    for (const Job* job : snapshot_->pending) {
        add(*job);
    }
    const float queued_work = work;
    for (const RunningJob& running : snapshot_->running) {
        add(*running.job);
    }
    scale_.typical_limit = RealSeconds(std::max(work / sizes, 1.0F));
    backlog_ = queued_work / static_cast<float>(scale_.typical_limit.count());

    waiting_ = {};
    oldest_ = 0;
    for (const Job* job : snapshot_->pending) {
        count_waiting(*job, 1);
    }
    scale_.queue = std::sqrt(static_cast<float>(snapshot_->pending.size()) + 4);
}

void Senses::foresee_free() {
    auto running = snapshot_->running;
    free_[0].assign(snapshot_->free.begin(), snapshot_->free.end());
    for (std::size_t step = 1; step < horizons.size(); ++step) {
        free_[step] = free_[step - 1];
        const auto until = snapshot_->now + scale_.typical_limit * horizons[step];
        for (; !running.empty() && running[0].deadline() <= until; running = running.subspan(1)) {
            release(running[0].job->demand, free_[step]);
        }
    }
}

void Senses::look(const Snapshot& snapshot, const Knowledge& knowledge) {
    snapshot_ = &snapshot;
    knowledge_ = &knowledge;
    choose_slots();
    sum_up_queue();
    foresee_free();

    // Capacity that lies idle delays every job in the queue, so it matters more in a long one.
    for (std::size_t slot = 0; slot < slots; ++slot) {
        scale_.goal[slot] *= utilisation_worth * std::min(scale_.queue, 30.0F) / utilisation_gain;
    }
    std::ranges::copy(burden_worth, scale_.goal.begin() + slots);
}

void Senses::start(const Job& job) {
    count_waiting(job, -1);
    for (std::size_t step = 0; step < horizons.size() && horizons[step] < in_limits(job.limit);
         ++step) {
        take(job.demand, free_[step]);
    }
}

void Senses::sense_size(const Job& job, JobState& state) const {
    float product = 0;
    float needed = 0;
    float offered = 0;
    state.lacking = -3;
    for (const Need& need : job.demand) {
        const auto amount = static_cast<float>(need.amount);
        const float share = std::min(amount * unit_share_[need.resource], 1.0F);
        const float free = static_cast<float>(free_[0][need.resource]) * unit_share_[need.resource];
        state.shares[scale_.slot[need.resource]] +=
            std::min(3 * amount * scale_.slot_share[need.resource], 3.0F);
        state.size_by_goal += 3 * share * static_cast<float>(weights_[need.resource]);
        state.lacking = std::max(state.lacking, 3 * (share - free));
        state.left_idle = std::max(state.left_idle, 2 * (free - share));
        state.part_of_free = std::max(state.part_of_free, share / std::max({free, share, 1e-9F}));
        product += share * free;
        needed += share * share;
        offered += free * free;
    }
    state.alignment = product > 1e-12F ? 4 * (product / std::sqrt(needed * offered) - 1) : 0;
    const float size = size_of(job);
    state.size = 3 * size;
    state.log_size = rough_log(size) / 3 + 1;
    state.size_squared = 3 * size * size;
}

void Senses::sense_times(const Job& job, JobState& state) const {
    const float excess = job.handicap - usual_handicap_;
    const float handicap = excess == 0 ? 1 : std::exp(std::clamp(excess, -9.0F, 9.0F));
    const auto length = [&](RealSeconds time) {
        return std::min(in_limits(time) * handicap, 16.0F);
    };
    const Forecast& forecast = knowledge_->forecast(job);
    const float runtime = length(forecast.mean());
    state.log_limit = rough_log(length(job.limit)) / 3 + 0.5F;
    state.runtime = std::min(runtime, 4.0F);
    state.log_runtime = rough_log(runtime) / 3 + 1;
    state.log_short_runtime = rough_log(length(RealSeconds(1 / forecast.slowdown_rate()))) / 3 + 2;

    const float area = state.size_by_goal / 3 * runtime;
    state.root_area = 3 * std::sqrt(std::min(area, 2.0F));
    state.log_area = rough_log(area) / 4 + 1.5F;

    const float age = std::min(age_of(job), 1.0F);
    state.age = 3 * age;
    state.urgency = 3 * age * age * age * age;
    state.log_wait =
        rough_log(std::clamp(in_limits(snapshot_->now - job.eligible), 0.03F, 30.0F)) / 3;

    std::size_t ready = 0;
    while (ready < horizons.size() && !fits(job.demand, free_[ready])) {
        ++ready;
    }
    state.ready_in = ready < horizons.size() ? horizons[ready] : 3;
    state.log_ready_in = static_cast<float>(ready) / 3;
    state.log_stretch = rough_log(1 + state.ready_in / std::max(runtime, 1e-3F)) / 3;
}

JobState Senses::job(QueueIndex index, bool can_start) const {
    const auto queued = static_cast<float>(snapshot_->pending.size());
    JobState state{.can_start = can_start ? 1.0F : -1.0F,
                   .place_in_queue = 2 * static_cast<float>(index) / queued - 1};
    sense_size(*snapshot_->pending[index], state);
    sense_times(*snapshot_->pending[index], state);
    return state;
}

Situation Senses::situation(std::span<const JobState> window, bool backfilling) const {
    const auto running = static_cast<float>(snapshot_->running.size());
    MachineState machine{
        .backfilling = backfilling ? 1.0F : 0.0F,
        .log_running = rough_log(std::min(1 + running, 256.0F)) / 3 - 1,
        .log_backlog = rough_log(std::clamp(backlog_, 0.03F, 64.0F)) / 3,
        .log_max_wait =
            rough_log(std::clamp(in_limits(knowledge_->max_wait), 0.5F, 64.0F)) / 2 - 1.5F,
        .oldest_age = 2 * oldest_};
    constexpr std::array shown_horizons{0, 3, 5, 6};
    for (std::size_t time = 0; time < machine.free.size(); ++time) {
        const Amounts& free = free_[shown_horizons[time]];
        for (ResourceId id = 0; id < free.size(); ++id) {
            machine.free[time][scale_.slot[id]] +=
                2 * static_cast<float>(free[id]) * scale_.slot_share[id];
        }
    }
    sense_window(window, machine);

    Measurement measurement{};
    for (std::size_t slot = 0; slot < slots; ++slot) {
        measurement[slot] = scale_.goal[slot] > 0 ? 1 - machine.free[0][slot] / 2 : 0;
    }
    for (std::size_t sum = 0; sum < waiting_.size(); ++sum) {
        measurement[slots + sum] = rough_log(std::clamp(1 + waiting_[sum], 1.0F, 1000.0F)) / 4;
    }
    return {machine, measurement, scale_.goal};
}

} // namespace fathom::select::mrsch
