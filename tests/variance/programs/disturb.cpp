// A preload that slows one rank of any MPI program for a while, from behind the probe:
//   DISTURB="KIND RANK BEGIN SECONDS SHARE"
// BEGIN is in seconds since the epoch, a RANK of -1 means all, and SHARE is the part of the rank's
// time to take. The kinds:
//   contention  a thread competes for the rank's CPUs
//   faults      the rank touches fresh pages
//   io          the rank's writes wait for the disk
//   late        the rank computes more
//   asleep      the rank sleeps
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sstream>
#include <string>

namespace {

// Not a divisor of anything that the probe or the scheduler does regularly.
constexpr double period = 0.0073;

struct Plan {
    std::string kind;
    int rank = 0;
    double begin = 0;
    double seconds = 0;
    double share = 0;
};

const Plan* plan = nullptr;

double now(clockid_t clock = CLOCK_REALTIME) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

timespec as_timespec(double seconds) {
    const auto whole = static_cast<time_t>(seconds);
    return {whole, static_cast<long>((seconds - static_cast<double>(whole)) * 1e9)};
}

void sleep_until(double time) {
    const timespec until = as_timespec(time);
    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, nullptr);
}

bool is_time() {
    return plan != nullptr && now() >= plan->begin && now() < plan->begin + plan->seconds;
}

void touch_fresh_pages() {
    constexpr std::size_t size = 16 * 4096;
    void* pages = mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (std::size_t offset = 0; offset < size; offset += 4096) {
        static_cast<volatile char*>(pages)[offset] = 1;
    }
    munmap(pages, size);
}

void interrupt(int) {
    const int saved = errno;
    const double end = now() + period * plan->share;
    while (is_time() && now() < end) {
        if (plan->kind == "faults") {
            touch_fresh_pages();
        } else if (plan->kind == "asleep") {
            sleep_until(end);
        }
    }
    errno = saved;
}

void start_interrupts() {
    struct sigaction action {};
    action.sa_handler = interrupt;
    action.sa_flags = SA_RESTART;
    sigaction(SIGRTMIN + 3, &action, nullptr);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGRTMIN + 3;
    event._sigev_un._tid = gettid();
    timer_t timer = nullptr;
    timer_create(CLOCK_REALTIME, &event, &timer);
    const itimerspec times{as_timespec(period), as_timespec(plan->begin)};
    timer_settime(timer, TIMER_ABSTIME, &times, nullptr);
}

void* compete(void*) {
    sleep_until(plan->begin);
    while (is_time()) {
        const double used = now(CLOCK_THREAD_CPUTIME_ID);
        sleep_until(plan->begin + used / plan->share);
        while (now(CLOCK_THREAD_CPUTIME_ID) < used + period * plan->share) {
        }
    }
    return nullptr;
}

void wait_for_disk() {
    static double waited = 0;
    if (!is_time() || plan->kind != "io" || gettid() != getpid()) {
        return;
    }
    static const int file = open(".", O_TMPFILE | O_WRONLY | O_DSYNC, 0600);
    while (is_time() && waited < (now() - plan->begin) * plan->share) {
        const double start = now();
        if (pwrite(file, &start, sizeof start, 0) < 0) {
            return;
        }
        waited += now() - start;
    }
}

[[gnu::constructor]] void start() {
    const char* text = std::getenv("DISTURB");
    for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) {
        const char* rank = std::getenv(variable);
        if (text == nullptr || rank == nullptr) {
            continue;
        }
        static Plan wanted;
        std::istringstream(text) >> wanted.kind >> wanted.rank >> wanted.begin >> wanted.seconds >>
            wanted.share;
        if (wanted.rank >= 0 && std::to_string(wanted.rank) != rank) {
            return;
        }
        plan = &wanted;
        if (pthread_t thread{}; plan->kind == "contention") {
            pthread_create(&thread, nullptr, compete, nullptr);
        } else if (plan->kind != "io") {
            start_interrupts();
        }
        return;
    }
}

} // namespace

#pragma GCC visibility push(default)
extern "C" ssize_t write(int file, const void* bytes, size_t size) {
    static const auto next = reinterpret_cast<decltype(&write)>(dlsym(RTLD_NEXT, "write"));
    wait_for_disk();
    return next(file, bytes, size);
}

extern "C" int fflush(FILE* stream) {
    static const auto next = reinterpret_cast<decltype(&fflush)>(dlsym(RTLD_NEXT, "fflush"));
    wait_for_disk();
    return next(stream);
}
#pragma GCC visibility pop
