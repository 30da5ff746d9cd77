// Lets the UCX worker of a private context pass from thread to thread.
#pragma once

namespace fathom::shmem {

// While set, a worker that this thread creates for one thread is created for one at a time.
inline constinit thread_local bool serializes_workers = false;

} // namespace fathom::shmem
