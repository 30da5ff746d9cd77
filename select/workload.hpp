// A history to replay: a machine, and jobs with the runtimes that they turned out to have.
#pragma once

#include "select/job.hpp"

#include <string>
#include <vector>

namespace fathom::select {

using NodeIndex = std::uint32_t;

struct Node {
    std::string name;
    Amounts capacity; // of each resource; one that no node has is a pool, like a license
};

struct Partition {
    std::string name;
    std::vector<NodeIndex> nodes;
};

struct PastJob {
    Job job;           // arrives at job.eligible
    Seconds runtime{}; // from 0 to job.limit
    std::string name;  // the job's id as the trace spells it
};

struct Workload {
    std::vector<Resource> resources;
    std::vector<PastJob> jobs;      // in order of arrival; job.id is the position here
    std::vector<std::string> users; // the name of each UserId

    // Without nodes, every resource is one pool.
    std::vector<Node> nodes;
    std::vector<Partition> partitions;
};

} // namespace fathom::select
