#include "select/traces/sacct_resources.hpp"

#include "common/text.hpp"
#include "select/site/inventory.hpp"
#include "select/text/values.hpp"

#include <algorithm>

namespace fathom::select {
namespace {

// Slurm counts these, but no job waits for them.
constexpr std::array<std::string_view, 7> tallies{"billing", "energy",  "vmem",  "pages",
                                                  "fs/disk", "gpuutil", "gpumem"};

bool has_any(std::span<const Column> columns) {
    return std::ranges::any_of(columns, &Column::has_value);
}

} // namespace

bool is_sacct_blank(std::string_view text) {
    return std::ranges::any_of(
        std::array<std::string_view, 7>{"", "Unknown", "None", "N/A", "INVALID", "Partition_Limit",
                                        "(null)"},
        [&](auto blank) {
            return text.size() == blank.size() && equal_ignoring_case(text, blank);
        });
}

SacctResources::SacctResources(const Header& header, TraceBuilder& builder)
    : header_(header), builder_(builder) {}

bool SacctResources::has_columns() const {
    return has_any(tres_) || has_any(cpus_) || has_any(nodes_);
}

const SacctResources::Meaning& SacctResources::meaning_of(std::string_view spelling) {
    const auto known = std::ranges::find(meanings_, spelling, &Meaning::spelling);
    if (known != meanings_.end()) {
        return *known;
    }
    if (meanings_.size() == most_resources) {
        meanings_.pop_back();
    }
    Meaning meaning{std::string(spelling), resource_name(spelling)};
    meaning.is_tally = std::ranges::count(tallies, meaning.name) > 0;
    meaning.id = meaning.is_tally ? std::nullopt : builder_.resource(meaning.name);
    return meanings_.emplace_back(std::move(meaning));
}

Result<bool> SacctResources::read_tres(const Fields& fields, Column column, Entry& entry) {
    std::string_view rest = field_in(fields, column);
    bool tells = false;
    while (!is_sacct_blank(rest)) {
        const auto [pair, after] = split_once(rest, ',');
        rest = after;
        const auto [spelling, size] = split_once(pair, '=');
        if (pair.empty() || meaning_of(spelling).is_tally) {
            continue;
        }
        const Meaning& meaning = meaning_of(spelling);
        const auto amount = parse_amount(meaning.name, size);
        if (!amount) {
            return header_.refuse(fields, column, "a list such as cpu=4,mem=8G,node=1");
        }
        entry.ask(meaning.id, *amount);
        entry.nodes = meaning.name == "node" ? *amount : entry.nodes;
        tells = tells || *amount > 0;
    }
    return tells;
}

Result<Amount> SacctResources::first_count(const Fields& fields,
                                           std::span<const Column> columns) const {
    for (const Column column : columns) {
        // ReqNodes may be a range.
        const std::string_view text = field_in(fields, column);
        const auto amount =
            is_sacct_blank(text) ? 0 : parse_amount("", split_once(text, '-').first);
        if (!amount) {
            return header_.refuse(fields, column, "a number");
        }
        if (*amount > 0) {
            return *amount;
        }
    }
    return 0;
}

Result<bool> SacctResources::read_plain_columns(const Fields& fields, Entry& entry) {
    const auto cpus = first_count(fields, cpus_);
    const auto nodes = first_count(fields, nodes_);
    if (!cpus || !nodes) {
        return failure_of(cpus ? nodes : cpus);
    }
    entry.nodes = *nodes;
    entry.ask(has_any(cpus_) ? meaning_of("cpu").id : std::nullopt, *cpus);
    entry.ask(has_any(nodes_) ? meaning_of("node").id : std::nullopt, *nodes);

    // Before Slurm 21.08, "4000Mc" is for each CPU and "64Gn" for each node. "0?" is none.
    std::string_view memory = field_in(fields, memory_);
    if (!is_sacct_blank(memory) && !memory.ends_with('?')) {
        double times = 1;
        if (memory.ends_with('c') || memory.ends_with('n')) {
            times = std::max<double>(memory.ends_with('c') ? *cpus : *nodes, 1);
            memory.remove_suffix(1);
        }
        const auto amount = parse_amount("mem", memory);
        if (!amount) {
            return header_.refuse(fields, memory_, "a size such as 8G");
        }
        entry.ask(meaning_of("mem").id,
                  static_cast<Amount>(std::min<double>(times * *amount, largest_amount)));
    }
    return *cpus > 0 || *nodes > 0;
}

Result<bool> SacctResources::read(const Fields& fields, Entry& entry) {
    for (const Column column : tres_) {
        if (auto tells = read_tres(fields, column, entry); !tells || *tells) {
            return tells;
        }
    }
    return read_plain_columns(fields, entry);
}

} // namespace fathom::select
