#include "select/site/flat_dump.hpp"

#include "common/text.hpp"

#include <span>

namespace fathom::select {
namespace {

// sacctmgr does not quote the colon of GrpTRES=gres/gpu:a100=2, and people not those of a time.
bool is_inside_value(std::string_view before, std::string_view after) {
    constexpr std::string_view gres = "gres/";
    const std::size_t mark = before.find_last_of("=,");
    return mark != std::string_view::npos &&
           (before.substr(mark + 1).starts_with(gres) || after.find_first_of("0123456789") == 0);
}

std::vector<std::string> options_in(std::string_view text) {
    constexpr std::size_t near = 64;
    std::vector<std::string> options(1);
    char quote = '\0';
    for (std::size_t place = 0; place < text.size(); ++place) {
        const char letter = text[place];
        const std::string_view before = options.back();
        if (letter == quote || (quote == '\0' && (letter == '\'' || letter == '"'))) {
            quote = letter == quote ? '\0' : letter;
        } else if (letter == ':' && quote == '\0' &&
                   !is_inside_value(before.substr(before.size() - std::min(before.size(), near)),
                                    text.substr(place + 1, 1))) {
            options.emplace_back();
        } else {
            options.back() += letter;
        }
    }
    return options;
}

} // namespace

std::optional<FlatDump::Record> FlatDump::take(std::string_view line) {
    // sacctmgr also prints each line after its own name.
    line = trim(line.substr(line.starts_with("sacctmgr:") ? line.find(':') + 1 : 0));
    const std::size_t dash = line.find(" - ");
    if (dash == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string kind = lowercase(trim(line.substr(0, dash)));
    const std::vector<std::string> options = options_in(line.substr(dash + 3));
    const std::string name(trim(options.front()));
    Record record;
    if (kind == "parent") {
        parent_ = name;
        return record;
    }
    if (kind == "cluster") {
        cluster_ = name;
        parent_ = "root";
        record.pairs = {{"Cluster", cluster_}, {"Account", parent_}};
    } else if (kind == "account") {
        record.pairs = {{"Cluster", cluster_}, {"Account", name}, {"ParentName", parent_}};
    } else if (kind == "user") {
        record.pairs = {{"Cluster", cluster_}, {"Account", parent_}, {"User", name}};
    } else if (kind == "qos") {
        record = {true, {{"Name", name}}};
    } else {
        return std::nullopt;
    }
    for (const std::string& option : std::span(options).subspan(1)) {
        const auto [key, value] = split_once(option, '=');
        record.pairs.emplace_back(key, trim(value));
    }
    return record;
}

} // namespace fathom::select
