// Creates and maps this process's file in the step's folder.
#pragma once

#include "spank/variance/recording.hpp"

namespace fathom::variance {

// The same as step_folder_variable, whose header needs more than libc.
inline constexpr const char* folder_variable = "FATHOM_STEP_FOLDER";

// Null if the process has to go unprofiled.
Recording* create_recording(Model model);

// Notes the CPUs that the calling thread may use. OpenMP may bind each thread differently.
void note_allowed_cpus(Recording& recording);

} // namespace fathom::variance
