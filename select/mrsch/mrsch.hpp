// The policy `mrsch`: the agent, with a trained network and with what history tells it.
#pragma once

#include "select/mrsch/agent.hpp"

namespace fathom::select {

class MrschPolicy : public Policy {
public:
    MrschPolicy(mrsch::Network network, std::optional<Seconds> max_wait);
    MrschPolicy(const MrschPolicy&) = delete;
    MrschPolicy& operator=(const MrschPolicy&) = delete;

    void decide(const Snapshot& snapshot, Decision& decision) override;
    void learn(const Job& job, Timestamp start, Timestamp end) override;
    [[nodiscard]] Seconds predict(const Job& job, Seconds elapsed) const override;

protected:
    mrsch::Network network_;
    mrsch::Agent agent_{network_};
    mrsch::Experience experience_;
    mrsch::Coach coach_;

private:
    std::unique_ptr<Policy> predictor_;
};

Result<std::unique_ptr<Policy>> make_mrsch(const PolicyOptions& options);

} // namespace fathom::select
