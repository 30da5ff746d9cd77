// Which of a program's calls go to the preload, and whether any can get past it.
#pragma once

namespace fathom::shmem {

// Whether some of the program's calls may reach the library unseen: by the profiling interface or
// the Fortran bindings, or through another definition of its functions.
bool has_bypassing_caller();

} // namespace fathom::shmem
