// Creates and maps this process's file in the step's folder.
#pragma once

#include "spank/variance/recording.hpp"

namespace fathom::variance {

// Null outside a profiled step.
const char* step_folder();

// Null if the process has to go unprofiled.
Recording* create_recording(Model model);

// Notes the CPUs that the calling thread may use. OpenMP may bind each thread differently.
void note_allowed_cpus(Recording& recording);

} // namespace fathom::variance
