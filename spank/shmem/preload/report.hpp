// Keeps this PE's report, and writes it into the step's folder.
#pragma once

#include "spank/shmem/pe_report.hpp"

namespace fathom::shmem::report {

// For shmem_init to fill in what never changes.
PeReport& contents();

void note(Fact fact);
void note_all(std::uint64_t facts);

// A report that cannot be written is lost, and the program goes on.
void write();

// Writes it if the last one is some seconds old, so that a job that is killed leaves figures.
void refresh();

void write_final();

} // namespace fathom::shmem::report
