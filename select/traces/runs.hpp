// The runs of each job that a dump has listed so far.
#pragma once

#include "common/time.hpp"

#include <set>
#include <string_view>
#include <vector>

namespace fathom::select {

class Runs {
public:
    enum class Novelty { first_run, later_run, listed_before };

    Novelty add(std::string_view job_id, Timestamp start);

private:
    struct Run {
        std::size_t job = 0; // the hash of its id; 0: the slot is empty
        Timestamp start;
    };

    Run& slot_of(std::size_t job);

    // Open addressing, since a std::unordered_map of every job takes as long as all the parsing.
    std::vector<Run> first_runs_;
    std::size_t jobs_ = 0;
    std::set<std::pair<std::size_t, Timestamp>> later_runs_;
};

} // namespace fathom::select
