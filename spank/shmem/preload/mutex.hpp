// A mutex that needs no C++ runtime library.
#pragma once

#include <pthread.h>

#include <mutex>

namespace fathom::shmem {

class Mutex {
public:
    void lock() { ::pthread_mutex_lock(&mutex_); }
    void unlock() { ::pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

} // namespace fathom::shmem
