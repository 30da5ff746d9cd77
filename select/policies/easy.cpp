#include "select/policies/easy.hpp"

#include "select/backfiller.hpp"

namespace fathom::select {
namespace {

class Easy final : public Policy {
public:
    void decide(const Snapshot& snapshot, Decision& decision) override {
        backfiller_.begin(snapshot, decision);
        for (QueueIndex index = 0; index < snapshot.pending.size(); ++index) {
            if (!backfiller_.try_start(index, Placing::first_fit) &&
                !backfiller_.has_reservation()) {
                backfiller_.reserve(index);
            }
            if (snapshot.wants_order) {
                decision.order.push_back(index);
            }
        }
    }

private:
    Backfiller backfiller_;
};

} // namespace

Result<std::unique_ptr<Policy>> make_easy(const PolicyOptions& /*options*/) {
    return std::make_unique<Easy>();
}

} // namespace fathom::select
