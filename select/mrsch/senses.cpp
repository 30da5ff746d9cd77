#include "select/mrsch/senses.hpp"

#include "select/outlook.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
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
    return size;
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

JobState Senses::job(QueueIndex index, bool can_start) const {
    const Job& job = *snapshot_->pending[index];
    std::array<float, slots> shares{};
    const float size = size_of(job);
    float weighted = 0;
    float lacking = -1;
    float of_free = 0;
    float left_idle = 0;
    for (const Need& need : job.demand) {
        const auto amount = static_cast<float>(need.amount);
        const auto free = static_cast<float>(free_[0][need.resource]);
        const float share = amount * unit_share_[need.resource];
        shares[scale_.slot[need.resource]] += amount * scale_.slot_share[need.resource];
        weighted += share * static_cast<float>(weights_[need.resource]);
        lacking = std::max(lacking, (amount - free) * unit_share_[need.resource]);
        left_idle = std::max(left_idle, (free - amount) * unit_share_[need.resource]);
        of_free = std::max(of_free, amount / std::max({free, amount, 1.0F}));
    }
    std::size_t ready = 0;
    while (ready < horizons.size() && !fits(job.demand, free_[ready])) {
        ++ready;
    }
    const float handicap = job.handicap == 0 ? 1 : std::exp(std::clamp(job.handicap, -9.0F, 9.0F));
    const Forecast& forecast = knowledge_->forecast(job);
    const float runtime = in_limits(forecast.mean()) * handicap;
    const float brevity = in_limits(RealSeconds(1 / forecast.slowdown_rate())) * handicap;
    const float age = std::min(age_of(job), 1.0F);
    const float area = weighted * runtime;
    return {can_start ? 1.0F : -1.0F,
            rough_log(std::min(in_limits(job.limit) * handicap, 16.0F)) / 3 + 0.5F,
            rough_log(std::min(runtime, 16.0F)) / 3 + 1,
            std::min(runtime, 4.0F),
            3 * age,
            rough_log(std::clamp(in_limits(snapshot_->now - job.eligible), 0.03F, 30.0F)) / 3,
            3 * size,
            rough_log(size) / 3 + 1,
            3 * weighted,
            3 * std::sqrt(std::min(area, 2.0F)),
            rough_log(std::min(area, 16.0F)) / 4 + 1.5F,
            static_cast<float>(ready) / 3,
            ready < horizons.size() ? horizons[ready] : 3,
            3 * lacking,
            2 * of_free - 1,
            rough_log(std::min(brevity, 16.0F)) / 3 + 2,
            3 * age * age * age * age,
            3 * size * size,
            2 * left_idle,
            3 * shares[0],
            3 * shares[1],
            3 * shares[2],
            3 * shares[3],
            2 * static_cast<float>(index) / static_cast<float>(snapshot_->pending.size()) - 1};
}

Situation Senses::situation(std::span<const JobState> window, bool backfilling) const {
    Situation situation{.goal = scale_.goal};
    auto* next = situation.machine.begin();
    for (const std::size_t step : {0, 3, 5, 6}) {
        for (ResourceId id = 0; id < free_[step].size(); ++id) {
            next[scale_.slot[id]] +=
                2 * static_cast<float>(free_[step][id]) * scale_.slot_share[id];
        }
        next += slots;
    }
    for (std::size_t slot = 0; slot < slots; ++slot) {
        situation.measurement[slot] = scale_.goal[slot] > 0 ? 1 - situation.machine[slot] / 2 : 0;
    }
    for (std::size_t sum = 0; sum < waiting_.size(); ++sum) {
        situation.measurement[slots + sum] =
            rough_log(std::clamp(1 + waiting_[sum], 1.0F, 1000.0F)) / 4;
    }

    // The window's mean of: whether a job can start, its runtime, and its size.
    for (const std::size_t feature : {0, 2, 7}) {
        for (const JobState& job : window) {
            *next += job[feature] / static_cast<float>(window.size());
        }
        ++next;
    }
    *next++ = backfilling ? 1 : 0;
    *next++ =
        rough_log(std::min(1.0F + static_cast<float>(snapshot_->running.size()), 256.0F)) / 3 - 1;
    *next++ = rough_log(std::clamp(backlog_, 0.03F, 64.0F)) / 3;
    *next++ = rough_log(std::clamp(in_limits(knowledge_->max_wait), 0.5F, 64.0F)) / 2 - 1.5F;
    *next = 2 * oldest_;
    return situation;
}

} // namespace fathom::select::mrsch
