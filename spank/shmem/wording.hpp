// The words in a record for what a PE found out.
#pragma once

#include "common/record/shmem_use.hpp"
#include "spank/shmem/pe_report.hpp"

namespace fathom::shmem {

// Adds the notes and advice for a set of facts. Bits that this release does not know are ignored.
void explain(std::uint64_t facts, ShmemUse& use);

} // namespace fathom::shmem
