// A study in words: what was replayed, what Fathom brings and costs, and how far to trust that.
#pragma once

#include "tools/sfathom/replay/study.hpp"

namespace fathom::cli {

struct Passage {
    std::string title; // may be empty
    std::vector<std::string> lines;
};

std::vector<Passage> passages_of(const Study& study);

// "close", "rough" or "far"
std::string_view agreement_of(const Outcome& simulated, const Outcome& recorded);

// The jobs that are there when a replay begins.
struct Backlog {
    std::size_t running = 0;
    std::size_t waiting = 0;
};

Backlog backlog_of(const select::Workload& workload);

} // namespace fathom::cli
