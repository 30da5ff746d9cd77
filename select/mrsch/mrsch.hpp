// The policy `mrsch`: the agent, with a trained network and with what history tells it.
#pragma once

#include "select/experience/experience.hpp"
#include "select/mrsch/agent.hpp"

namespace fathom::select {

class MrschPolicy : public LearningPolicy {
public:
    MrschPolicy(mrsch::Network network, std::optional<Seconds> max_wait);
    MrschPolicy(const MrschPolicy&) = delete;
    MrschPolicy& operator=(const MrschPolicy&) = delete;

    void decide(const Snapshot& snapshot, Decision& decision) override;

protected:
    mrsch::Network network_;
    mrsch::Agent agent_{network_};
    mrsch::Knowledge knowledge_;
    mrsch::Coach coach_;
};

Result<std::unique_ptr<Policy>> make_mrsch(const PolicyOptions& options);

} // namespace fathom::select
