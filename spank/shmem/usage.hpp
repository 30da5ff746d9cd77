// From the files that the preload left on each node to the step's section. Runs in fathomd.
#pragma once

#include "common/record/shmem_use.hpp"
#include "common/spool/ended_programs.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace fathom::shmem {

// One PE's use; nothing if the bytes are no report.
std::optional<ShmemUse> use_in_report(std::string_view bytes, bool step_is_running);

// On the node: moves the report of each program that has ended out of the job's memory.
Status take_ended_programs(const StepFolder& folder, EndedPrograms& ended);

ShmemUse collect_use(const StepFolder& folder);

// The whole step's use, with advice, from that of each node.
ShmemUse combine(std::span<const ShmemUse> nodes);

} // namespace fathom::shmem
