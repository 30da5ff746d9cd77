// Preloaded into slurmctld: the test sets its clock, and tells each scheduling thread when to run.
// The folder $HELD_CLOCK has the time in "now", and the pipes THREAD.go and THREAD.done.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

namespace {

int open_in_folder(const std::string& name) {
    static const char* const folder = std::getenv("HELD_CLOCK"); // NOLINT(concurrency-mt-unsafe)
    const int file = folder != nullptr ? open((folder + ("/" + name)).c_str(), O_RDWR) : -1;
    if (file < 0) {
        std::abort();
    }
    return file;
}

std::int64_t held_time() {
    static const auto* const now = static_cast<const volatile std::int64_t*>(
        mmap(nullptr, sizeof(std::int64_t), PROT_READ, MAP_SHARED, open_in_folder("now"), 0));
    return *now;
}

template <class Function>
Function* symbol(void* scope, const char* name) {
    return reinterpret_cast<Function*>(dlsym(scope, name));
}

// A thread's own stopwatch stands still during its turn, so no pass times out or runs twice.
struct HeldThread {
    pthread_cond_t* sleeps_on = nullptr;
    int go = -1;
    int done = -1;
    std::int64_t stopwatch = 0;
};

thread_local HeldThread held;

// Returns false if this is not a scheduling thread that goes to sleep.
bool await_turn(pthread_cond_t* condition, pthread_mutex_t* mutex) {
    std::array<char, 16> buffer{};
    prctl(PR_GET_NAME, buffer.data());
    const std::string name = buffer.data();
    if (held.sleeps_on == nullptr &&
        (name == "decay" || name == "sched_agent" || name == "bckfl")) {
        held = {condition, open_in_folder(name + ".go"), open_in_folder(name + ".done")};
    }
    if (held.sleeps_on != condition) {
        return false;
    }
    pthread_mutex_unlock(mutex);
    char token = 0;
    if (write(held.done, &token, 1) != 1 || TEMP_FAILURE_RETRY(read(held.go, &token, 1)) != 1) {
        std::abort();
    }
    held.stopwatch = std::max(held.stopwatch + 10, held_time());
    if (name == "sched_agent") {
        symbol<void(bool)>(RTLD_DEFAULT, "schedule")(true);
    }
    pthread_mutex_lock(mutex);
    return true;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
#pragma GCC visibility push(default)
extern "C" {

time_t time(time_t* result) noexcept {
    const time_t now = held_time();
    if (result != nullptr) {
        *result = now;
    }
    return now;
}

int gettimeofday(timeval* result, void* zone) noexcept {
    static auto* const next = symbol<int(timeval*, void*)>(RTLD_NEXT, "gettimeofday");
    if (held.stopwatch == 0) {
        return next(result, zone);
    }
    *result = {.tv_sec = held.stopwatch};
    return 0;
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
    static auto* const next =
        symbol<int(pthread_cond_t*, pthread_mutex_t*)>(RTLD_NEXT, "pthread_cond_wait");
    return await_turn(condition, mutex) ? 0 : next(condition, mutex);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* until) {
    static auto* const next = symbol<int(pthread_cond_t*, pthread_mutex_t*, const timespec*)>(
        RTLD_NEXT, "pthread_cond_timedwait");
    return await_turn(condition, mutex) ? 0 : next(condition, mutex, until);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
