// Digests on their way from fathomd to slurmctld.
#include "common/spool/admin_comments.hpp"

#include "common/folders.hpp"
#include "common/record/digest.hpp"
#include "common/record/schema.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>

namespace fathom {

FATHOM_FIELDS(AdminComment, it.job_id, it.submit, it.text)

std::string comment_of(const JobRecord& record) {
    std::string items;
    if (const auto sum = variance_of(record.steps)) {
        const VarianceReport& worst = *sum->worst->variance;
        items += fmt::format(",variance={:.1f},cause={}", sum->percent_of_observed(sum->lost),
                             worst.cause);
        items += worst.culprit_rank ? fmt::format(",rank={}", *worst.culprit_rank) : "";
        items += worst.culprit_node.empty() ? "" : ",node=" + worst.culprit_node;
    }
    if (const auto contexts = contexts_of(record.steps)) {
        items += fmt::format(",contexts={}", *contexts);
    }
    if (const auto boards = board_use_of(record)) {
        items += fmt::format(",slots={},busy={:.0f}s", boards->slots, boards->busy.count());
    }
    const std::string comment = items.empty() ? "" : std::string(comment_prefix) + items.substr(1);
    return is_safe_comment(comment) ? comment : "";
}

bool is_safe_comment(std::string_view comment) {
    constexpr std::size_t longest = 255;
    return comment.starts_with(comment_prefix) && comment.size() <= longest &&
           std::ranges::all_of(comment, [](unsigned char character) {
               return (character < 0x80 && std::isalnum(character)) ||
                      std::string_view(":=,.-_").find(character) != std::string_view::npos;
           });
}

Status leave_comment(const Path& folder, const AdminComment& comment) {
    return replace_file(folder / unique_name(), frame(encode(comment)), 0644,
                        Durability::survives_kill);
}

std::optional<AdminComment> read_comment(const Path& path) {
    constexpr std::size_t largest_file = 1024;
    const auto comment = only_value<AdminComment>(read_file(path, largest_file).value_or(""));
    return comment && is_safe_comment(comment->text) ? comment : std::nullopt;
}

std::vector<AdminComment> take_comments(const Spool& spool) {
    std::vector<AdminComment> comments;
    for (const std::string& name :
         names_in(spool.comments()).value_or(std::vector<std::string>())) {
        const Path path = spool.comments() / name;
        if (auto comment = read_comment(path)) {
            comments.push_back(std::move(*comment));
        }
        ::unlink(path.c_str());
    }
    return comments;
}

} // namespace fathom
