// Seeded, threaded tests of what OpenSHMEM promises: shmem-stress SEED SECONDS [SCENARIO]...
// A scenario that takes longer than SECONDS counts as stuck.
#include "tests/shmem/programs/scenarios.hpp"

#include <shmem.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

std::string_view running;

// Also from a signal handler. It does not finalize, since that may be what is stuck.
void fail(std::string_view verdict) {
    const std::array<iovec, 2> line{{{const_cast<char*>(running.data()), running.size()},
                                     {const_cast<char*>(verdict.data()), verdict.size()}}};
    [[maybe_unused]] const auto written = ::writev(STDOUT_FILENO, line.data(), line.size());
    ::_exit(EXIT_FAILURE);
}

} // namespace

int main(int count, char** arguments) {
    if (count < 3) {
        std::fputs("Usage: shmem-stress SEED SECONDS [SCENARIO]...\n", stderr);
        return 2;
    }
    const std::vector<std::string_view> chosen(arguments + 3, arguments + count);
    int level = 0;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &level);
    std::signal(SIGALRM, [](int) { fail(": stuck\n"); });
    std::mt19937_64 seeds(std::strtoull(arguments[1], nullptr, 10));
    for (const stress::Scenario& scenario : stress::scenarios()) {
        if (!chosen.empty() && std::ranges::find(chosen, scenario.name) == chosen.end()) {
            continue;
        }
        stress::Run run{std::mt19937_64(seeds()), shmem_my_pe(), shmem_n_pes()};
        shmem_barrier_all();
        ::alarm(std::strtoul(arguments[2], nullptr, 10));
        running = scenario.name;
        scenario.run(run);
        if (run.wrong != 0) {
            fail(": wrong\n");
        }
        shmem_barrier_all();
        ::alarm(0);
        std::printf("%s: %s\n", scenario.name.data(), run.was_possible ? "ok" : "not run");
        std::fflush(stdout);
    }
    shmem_finalize();
    return EXIT_SUCCESS;
}
