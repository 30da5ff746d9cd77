// Digests on their way from fathomd to slurmctld, which alone can test and set AdminComment in one
// step. They wait in the spool of the controller's host.
#pragma once

#include "common/record/spool_folder.hpp"

namespace fathom {

struct AdminComment {
    std::uint32_t job_id = 0;
    Timestamp submit;
    std::string text;
};

Status leave_comment(const Spool& spool, const AdminComment& comment);

// Removes them from the spool, and gives those whose text is safe.
std::vector<AdminComment> take_comments(const Spool& spool);

} // namespace fathom
