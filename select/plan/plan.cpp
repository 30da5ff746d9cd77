#include "select/plan/plan.hpp"

#include "select/backfiller.hpp"

#include <cmath>
#include <map>

namespace fathom::select {
namespace {

class Plan final : public Policy {
public:
    explicit Plan(Seconds max_wait) : max_wait_(max_wait) {}

    void decide(const Snapshot& snapshot, Decision& decision) override {
        ranks_.clear();
        for (QueueIndex index = 0; index < snapshot.pending.size(); ++index) {
            const Job& job = *snapshot.pending[index];
            const double age = age_of(job, snapshot.now);
            const double length = std::log(predict(job, Seconds(0)).count()) + job.handicap;
            ranks_.emplace_back(-job.tier, (age > 0.9 ? 0 : length) - 4 * age, index);
        }
        std::ranges::sort(ranks_);
        backfiller_.begin(snapshot, decision);
        for (const auto& [tier, score, index] : ranks_) {
            decision.order.push_back(index);
            if (!backfiller_.try_start(index) && !backfiller_.has_reservation() &&
                age_of(*snapshot.pending[index], snapshot.now) > 0.3) {
                backfiller_.reserve(index);
            }
        }
    }

    void learn(const Job& job, Timestamp start, Timestamp end) override {
        const double used = RealSeconds(end - start) / job.limit;
        double& mean = used_.try_emplace({job.user, job.limit}, used).first->second;
        mean += (used - mean) / 3;
    }

    [[nodiscard]] Seconds predict(const Job& job, Seconds elapsed) const override {
        const auto found = used_.find({job.user, job.limit});
        const double used = found == used_.end() ? 1 : found->second;
        const auto runtime = std::chrono::floor<Seconds>(job.limit * used) + Seconds(1);
        return runtime > elapsed ? std::min(runtime, job.limit) : job.limit;
    }

private:
    [[nodiscard]] double age_of(const Job& job, Timestamp now) const {
        return RealSeconds(now - job.eligible) / max_wait_;
    }

    Seconds max_wait_;
    std::map<std::pair<UserId, Seconds>, double> used_; // the mean part of the limit
    std::vector<std::tuple<std::int32_t, double, QueueIndex>> ranks_;
    Backfiller backfiller_;
};

} // namespace

Result<std::unique_ptr<Policy>> make_plan(const PolicyOptions& options) {
    return std::make_unique<Plan>(options.max_wait.value_or(std::chrono::days(5)));
}

} // namespace fathom::select
