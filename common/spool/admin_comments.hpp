// Digests on their way from fathomd to slurmctld, which alone can test and set AdminComment in one
// step. They go through the store to the spool of each controller.
#pragma once

#include "common/spool/spool.hpp"

namespace fathom {

struct AdminComment {
    std::uint32_t job_id = 0;
    Timestamp submit;
    std::string text;
};

// Starts every AdminComment that Fathom writes.
inline constexpr std::string_view comment_prefix = "fathom:";

// Empty if nothing was measured. It holds no text that a user chose, and no quote: Slurm 22.05 puts
// it into SQL as it is.
std::string comment_of(const JobRecord& record);

bool is_safe_comment(std::string_view comment);

Status leave_comment(const Path& folder, const AdminComment& comment);

// Nothing if the file is damaged, or its text is not safe.
std::optional<AdminComment> read_comment(const Path& path);

// Removes them from the spool.
std::vector<AdminComment> take_comments(const Spool& spool);

} // namespace fathom
