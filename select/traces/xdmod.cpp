// The logs that sites keep for Open XDMoD: sacct's output without a header, in a fixed order of
// columns that has grown over its releases.
#include "common/text.hpp"
#include "select/text/calendar.hpp"
#include "select/traces/formats.hpp"

namespace fathom::select {
namespace {

// From Submit on.
constexpr std::string_view xdmod_middle =
    "Submit|Eligible|Start|End|Elapsed|ExitCode|State|NNodes|NCPUS|ReqCPUS|ReqMem|";
constexpr std::size_t to_exit_code = 5;
constexpr std::size_t to_resources = 11;

bool is_time_limit(std::string_view text) {
    return text == "UNLIMITED" || text == "Partition_Limit" ||
           (text.find(':') != std::string_view::npos && parse_duration(text));
}

} // namespace

std::optional<Header> xdmod_header_for(std::string_view first_row) {
    Fields fields;
    split_fields(first_row, '|', fields);
    for (const auto& [submit, before] :
         {std::pair(10U, "JobID|JobIDRaw|Cluster|Partition|QOS|Account|Group|GID|User|UID|"),
          std::pair(9U, "JobID|JobIDRaw|Cluster|Partition|Account|Group|GID|User|UID|")}) {
        const auto [code, signal] = split_once(field_in(fields, submit + to_exit_code), ':');
        if (!parse_number<int>(code) || !parse_number<int>(signal) ||
            fields[submit].find('T') == std::string_view::npos ||
            !Calendar().parse(fields[submit])) {
            continue;
        }
        // Some of ReqGRES, ReqTRES and AllocTRES stand before the limit. The last tells most.
        for (const auto& [count, resources] :
             {std::pair(2U, "Other|AllocTRES|"), std::pair(3U, "Other|ReqTRES|AllocTRES|")}) {
            if (is_time_limit(field_in(fields, submit + to_resources + count))) {
                return Header(fmt::format("{}{}{}Timelimit|NodeList|JobName", before, xdmod_middle,
                                          resources));
            }
        }
    }
    return std::nullopt;
}

} // namespace fathom::select
