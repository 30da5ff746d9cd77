// Which jobs and steps sacct's selection flags ask for.
#pragma once

#include "common/store/query.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/report/job_pattern.hpp"

namespace fathom::report {

using JobTest = std::function<bool(const JobFacts&)>;

struct Selection {
    Query query;
    JobList jobs;
    std::vector<JobTest> tests;
    std::set<std::string> nodes; // empty: any

    // Apart from the tests, since sacct asks this only after it has chosen a job's last run, and
    // then of each step.
    [[nodiscard]] bool is_on_nodes(std::string_view node_list) const;

    // Gives the runs that pass every test.
    [[nodiscard]] Status read(const Store& store, const RecordTaker& take) const;
};

// Without -S or -j, the window opens at `usual_start`.
Result<Selection> parse_selection(const cli::Arguments& arguments, std::string_view usual_start,
                                  bool usually_all_users);

} // namespace fathom::report
