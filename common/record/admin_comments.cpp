// Digests on their way from fathomd to slurmctld.
#include "common/record/admin_comments.hpp"

#include "common/record/folders.hpp"
#include "common/record/schema.hpp"
#include "common/record/wording.hpp"

#include <unistd.h>

namespace fathom {

FATHOM_FIELDS(AdminComment, it.job_id, it.submit, it.text)

Status leave_comment(const Spool& spool, const AdminComment& comment) {
    return replace_file(spool.comments() / unique_name(), frame(encode(comment)), 0644,
                        Durability::survives_kill);
}

std::vector<AdminComment> take_comments(const Spool& spool) {
    constexpr std::size_t largest_file = 1024;
    std::vector<AdminComment> comments;
    for (const std::string& name :
         names_in(spool.comments()).value_or(std::vector<std::string>())) {
        const Path path = spool.comments() / name;
        read_frames(read_file(path, largest_file).value_or(""), path, into(comments),
                    [](const std::string&) {});
        ::unlink(path.c_str());
    }
    std::erase_if(comments,
                  [](const AdminComment& comment) { return !is_safe_comment(comment.text); });
    return comments;
}

} // namespace fathom
