// In place of progress.cpp: a thread that waits moves no lane along.
#include "spank/shmem/preload/progress.hpp"

int fathom::shmem::progress_lanes() {
    return 0;
}
