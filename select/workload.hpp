// A history to replay: a site, and jobs with the runtimes that they turned out to have.
#pragma once

#include "select/job.hpp"
#include "select/site/site.hpp"

namespace fathom::select {

struct PastJob {
    Job job;           // arrives at job.eligible
    Seconds runtime{}; // from 0 to job.limit
    std::string name;  // the job's id as the trace spells it

    Seconds head_start{}; // the part of its runtime that lies before Workload::begin

    std::uint32_t nodes = 0; // the demand splits evenly over them; 0: any number
    std::int32_t nice = 0;

    // Positions in the site's lists. With no partition, the job may use any node.
    std::uint32_t partition = none;
    std::uint32_t association = none; // a user's
    std::uint32_t qos = none;
    std::uint32_t reservation = none;

    std::uint32_t constraint = none; // a position in Workload::constraints

    std::uint32_t other_partition = none; // a position in Workload::other_partitions

    std::uint32_t tasks = 0; // on any number of nodes, it splits no finer than into so many
};

struct Workload {
    Site site;
    std::vector<PastJob> jobs;      // in order of arrival; job.id is the position here
    std::vector<std::string> users; // the name of each UserId
    std::vector<std::vector<NodeIndex>> constraints; // the nodes whose features meet each one

    // Those that the trace names and the site lacks. They only label results.
    std::vector<std::string> other_partitions;

    // Jobs that arrived before this are running by then, or have been waiting since they arrived.
    Timestamp begin = Timestamp::min();

    // Needs a job.
    [[nodiscard]] Timestamp first_moment() const {
        return std::max(begin, jobs.front().job.eligible);
    }
};

} // namespace fathom::select
