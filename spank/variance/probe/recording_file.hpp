// Creates and maps this process's file in the step's folder.
#pragma once

#include "spank/variance/probe/arrival.hpp"
#include "spank/variance/recording.hpp"

namespace fathom::variance {

// Null if the process has to go unprofiled.
Recording* create_recording(Model model);

// That thread's part of the file, with no page reserved yet. Null if it has to go unprofiled.
Track* map_track(Recording& recording, std::uint32_t track);

// Leaves word that a page of the file could not be reserved.
void note_no_room();

// Notes the CPUs that the calling thread may use. OpenMP may bind each thread differently.
void note_allowed_cpus(Recording& recording);

} // namespace fathom::variance
