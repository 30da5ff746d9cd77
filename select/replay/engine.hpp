// Replays a workload under a policy, which learns each job's runtime only when the job ends.
#pragma once

#include "select/policy.hpp"
#include "select/workload.hpp"

namespace fathom::select {

// When each job of the workload starts.
using Schedule = std::vector<Timestamp>;

// Fails if a job could never run on this machine, or if the policy overbooks or leaves a job
// behind.
Result<Schedule> replay(const Workload& workload, Policy& policy);

} // namespace fathom::select
