// Where the plan is kept. slurmctld writes it to its host's spool, and fathomd publishes it in the
// store's folder "plan", as these files:
//   summary   all but the jobs, for everybody
//   jobs      the whole plan; under PrivateData=jobs, for admins alone
//   UID       under PrivateData=jobs, the plan with that user's jobs
#pragma once

#include "select/live/plan_file.hpp"

namespace fathom::live {

Path spooled_plan_path(const Settings& settings);
Path published_plan_folder(const Path& store);

Status spool_plan(const Settings& settings, const Plan& plan);
Result<Plan> read_plan_file(const Path& path);

// Without jobs. It may be old: see Plan::is_current.
Result<Plan> read_plan_summary(const Path& store);

// With the jobs that the caller may see.
Result<Plan> read_plan(const Path& store);

} // namespace fathom::live
