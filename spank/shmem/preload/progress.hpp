// Keeps the lanes moving while any thread waits in the library, as the default context would.
#pragma once

namespace fathom::shmem {

// For the library's progress loop, which leaves private contexts out. Never waits.
int progress_lanes();

} // namespace fathom::shmem
