// The lines of --set that change a QOS or associations: "QOS=long MaxJobsPU=4",
// "Account=physics Fairshare=5", "User=ada MaxJobs=2".
#pragma once

#include "select/site/dumps.hpp"

namespace fathom::select {

bool is_amendment(const ConfLine& line);
bool has_limit(const ConfLine& amendment);

// Fails for a key or a name that would change nothing.
Status amend(Dumps& dumps, const ConfLine& amendment);

} // namespace fathom::select
