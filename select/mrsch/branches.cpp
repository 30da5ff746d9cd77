#include "select/mrsch/branches.hpp"

#include <algorithm>
#include <unordered_map>

namespace fathom::select::mrsch {
namespace {

// Bounds the cost of a branch on a busy machine, where it then looks less far ahead.
constexpr std::size_t most_arrivals = 80;

Timestamp end_of_branches(const Fork& fork) {
    const Timestamp now = fork.snapshot.now;
    const Timestamp end =
        now + std::chrono::ceil<Seconds>(fork.scale.typical_limit * offsets.back());
    const std::vector<PastJob>& all = fork.workload.jobs;
    const auto arrival_of = [](const PastJob& past) { return past.job.eligible; };
    const std::span later(std::ranges::upper_bound(all, now, {}, arrival_of), all.end());
    return later.size() > most_arrivals ? std::min(end, arrival_of(later[most_arrivals])) : end;
}

// Takes one job at the fork, leaves the rest to the agent, and measures what comes of it.
class Branch final : public Policy {
public:
    Branch(const Fork& fork, JobId chosen, const Network& network)
        : fork_(fork), agent_(network), first_(fork.taken.begin(), fork.taken.end()) {
        first_.push_back(chosen);
    }

    void decide(const Snapshot& snapshot, Decision& decision) override {
        // Only starts are measured, so the jobs that wait need no order.
        Snapshot shallow = snapshot;
        shallow.order_depth = 0;
        agent_.decide(shallow, fork_.knowledge, decision, first_);
        // A blocked job keeps its reservation until it starts, or choosing it would hardly matter.
        first_.erase(first_.begin(), first_.end() - 1);

        if (!scale_) {
            scale_ = agent_.scale();
            for (const RunningJob& running : snapshot.running) {
                note(*running.job);
            }
        }
        for (const Job* job : snapshot.pending) {
            note(*job);
        }
    }

    Future follow() {
        const Timestamp now = fork_.snapshot.now;
        const Timestamp end = end_of_branches(fork_);
        const RealSeconds unit = RealSeconds(end - now) / offsets.back();
        std::array<Measurement, offsets.size()> means{};
        fork_.brancher(*this, end, [&](const simulation::Spell& spell) {
            const Measurement measurement = measure(spell);
            for (std::size_t offset = 0; offset < offsets.size(); ++offset) {
                const auto part_until = [&](Timestamp time) {
                    return std::min(static_cast<float>((time - now) / unit) / offsets[offset],
                                    1.0F);
                };
                const float part = part_until(spell.end) - part_until(spell.begin);
                for (std::size_t index = 0; index < measurement_size; ++index) {
                    means[offset][index] += part * measurement[index];
                }
            }
        });

        std::vector<const PastJob*> waiting;
        for (const Job* job : fork_.snapshot.pending) {
            waiting.push_back(&fork_.workload.jobs[job->id]);
        }
        const Measurement present = measure({now, now, fork_.snapshot.running, waiting});
        Future future{};
        auto* next = future.begin();
        for (const Measurement& mean : means) {
            next = std::ranges::transform(mean, present, next, std::minus<>()).out;
        }
        return future;
    }

private:
    using Shares = std::array<float, slots>;

    // The network knows the planner's pools, not the site's resources, and only a snapshot tells
    // what a job takes of those. Pools that are added after the fork have no slot.
    void note(const Job& job) {
        const auto [known, is_new] = shares_.try_emplace(job.id);
        for (const Need& need : is_new ? std::span(job.demand) : std::span<const Need>()) {
            if (need.resource < scale_->slot.size()) {
                known->second[scale_->slot[need.resource]] += utilisation_gain *
                                                              static_cast<float>(need.amount) *
                                                              scale_->slot_share[need.resource];
            }
        }
    }

    [[nodiscard]] Measurement measure(const simulation::Spell& spell) const {
        Measurement measurement{};
        for (const RunningJob& running : spell.running) {
            if (const auto known = shares_.find(running.job->id); known != shares_.end()) {
                std::ranges::transform(known->second, measurement, measurement.begin(),
                                       std::plus<>());
            }
        }
        const Timestamp middle = spell.begin + (spell.end - spell.begin) / 2;
        for (const PastJob* past : spell.waiting) {
            const Burden burden = burden_of(
                static_cast<float>(dominant_share(past->job.demand, fork_.workload.site.resources)),
                static_cast<float>(past->runtime / fork_.scale.typical_limit),
                static_cast<float>((middle - past->job.eligible) / fork_.knowledge.max_wait));
            for (std::size_t sum = 0; sum < burden.size(); ++sum) {
                measurement[slots + sum] += burden[sum] / fork_.scale.queue;
            }
        }
        return measurement;
    }

    const Fork& fork_;
    Agent agent_;
    std::vector<JobId> first_;
    std::optional<Scale> scale_; // at the fork, for the pools as this branch's planner numbers them
    std::unordered_map<JobId, Shares> shares_;
};

} // namespace

Example follow_branches(const Fork& fork, std::span<const std::size_t> places,
                        const Network& network) {
    Example example{.situation = fork.window.situation};
    for (const std::size_t place : places) {
        const JobId chosen = fork.snapshot.pending[fork.window.jobs[place]]->id;
        example.jobs.push_back(fork.window.states[place]);
        example.futures.push_back(Branch(fork, chosen, network).follow());
    }
    return example;
}

} // namespace fathom::select::mrsch
