#include "select/plan/plan.hpp"

#include "select/backfiller.hpp"
#include "select/plan/claims.hpp"

namespace fathom::select {
namespace {

class Plan final : public LearningPolicy {
public:
    using LearningPolicy::LearningPolicy;

    void decide(const Snapshot& snapshot, Decision& decision) override {
        experience().observe(snapshot);
        backfiller_.begin(snapshot, decision);
        rank(snapshot, experience(), backfiller_, ranking_);
        claims_.begin(snapshot);
        for (const Batch& batch : ranking_) {
            choose(batch);
            for (QueueIndex index = batch.first; index < batch.end; ++index) {
                decision.order.push_back(index);
            }
        }
    }

private:
    // Only an overdue job, or one of a higher tier, is sure not to be delayed by a later start.
    void choose(const Batch& batch) {
        QueueIndex index = batch.first;
        while (index < batch.end && fits(batch.job->demand, backfiller_.free()) &&
               claims_.allow(batch) && backfiller_.try_start(index)) {
            claims_.note_start(batch);
            ++index;
        }
        if (index == batch.end) {
            return;
        }
        claims_.add(batch, backfiller_.releases());
        if (batch.overdue() && backfiller_.reserve(index)) {
            ++index;
        }
        backfiller_.pass_over(index, batch.end);
    }

    std::vector<Batch> ranking_;
    Claims claims_;
    Backfiller backfiller_;
};

} // namespace

Result<std::unique_ptr<Policy>> make_plan(const PolicyOptions& options) {
    return std::make_unique<Plan>(options);
}

} // namespace fathom::select
