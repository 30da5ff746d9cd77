// A made-up name for each real one, such as user07.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fathom::snapshot {

// Ties are broken by name, so aliases sort as the names do. That takes two passes: the first only
// learns the names, and settle() ends it.
class Aliases {
public:
    void settle();

    // An empty name stays empty.
    std::string of(std::string_view kind, std::string_view name);

    // "a,b"
    std::string of_list(std::string_view kind, std::string_view list, char separator = ',');

    std::string of_job(std::string_view name);
    std::string of_nodes(std::string_view hostlist);
    std::string of_constraint(std::string_view constraint);
    std::string of_gres(std::string_view list);     // "gpu:a100:4"
    std::string of_licenses(std::string_view list); // "power:650"
    std::string of_tres(std::string_view list);     // "cpu=4,gres/gpu:a100=1,license/power=3"

private:
    std::map<std::string_view, std::map<std::string, std::string, std::less<>>> aliases_;
};

} // namespace fathom::snapshot
