// All the runs of one sfathom replay: each policy on the site as it is, and on each what-if.
#pragma once

#include "tools/sfathom/replay/comparison.hpp"
#include "tools/sfathom/replay/trace_options.hpp"

namespace fathom::cli {

inline constexpr Flag what_if_flag{
    "what-if", '\0', "LINE[;LINE]",
    "Also replay with these lines of --set, in columns of their own; may be repeated"};

// The names of two outcomes.
inline constexpr std::string_view stock = "backfill";
inline constexpr std::string_view as_recorded = "as recorded";

struct Scenario {
    std::vector<std::string> settings; // of its --what-if
    select::Trace trace;
    std::string policy; // the chosen one
    select::PolicyOptions options;
    std::vector<std::string> runs; // the policies to replay
};

struct Study {
    std::optional<snapshot::Manifest> manifest; // none: of a trace
    bool is_live = false;                       // so no file holds its jobs
    bool compares = false;                      // every policy
    std::string ran;                            // the policy that the record is a test of, if any

    std::vector<Scenario> scenarios; // the first is the site as it is
    std::vector<Outcome> outcomes;   // they point into the scenarios

    [[nodiscard]] const Scenario& base() const { return scenarios.front(); }
    [[nodiscard]] std::span<const Scenario> what_ifs() const {
        return std::span(scenarios).subspan(1);
    }

    // On the site as it is. Null if it was not replayed.
    [[nodiscard]] const Outcome* find(std::string_view policy) const;

    // The simulation of what really ran. Null unless there is a record to hold it against.
    [[nodiscard]] const Outcome* model_of_record() const {
        return find(as_recorded) != nullptr ? find(ran) : nullptr;
    }
};

bool is_fathoms(std::string_view policy);

// Reads the trace or the folder that the operand names, or else asks the cluster.
Status prepare(Study& study, const Arguments& arguments);

// Each run has a thread.
Status simulate(Study& study);

} // namespace fathom::cli
