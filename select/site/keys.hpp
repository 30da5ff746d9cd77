// The keys of slurm.conf, and which of them bear on scheduling.
#pragma once

#include "common/slurm_conf.hpp"
#include "select/site/pairs.hpp"
#include "select/site/site.hpp"

namespace fathom::select {

// What a line is about. A parameter is a word of SchedulerParameters.
enum class Scope { cluster, parameter, node, node_set, partition, other };

// None: Slurm has no such key.
std::optional<bool> bears_on_scheduling(Scope scope, std::string_view key);

// Whether it is a word of SchedulerParameters, Slurm's or Fathom's.
bool is_parameter(std::string_view key);

Scope scope_of(const ConfLine& line);

// The pairs of the line that bear on scheduling. A key that Slurm does not know is an error in
// --set. In a file it may be of a later Slurm, and is only named as not modelled.
Result<Pairs> pairs_of(const ConfLine& line, Scope scope, Site& site);

// Names each pair that was not read, unless its value turns it off: "MaxTime of partitions".
void name_unread(const Pairs& pairs, std::string_view owners, Site& site);

} // namespace fathom::select
