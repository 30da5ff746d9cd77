// Prints the nanoseconds that one call of each kind takes, at best over several rounds.
#include "tests/variance/programs/work.hpp"

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace {

void report(const char* name, auto call) {
    constexpr int rounds = 15;
    constexpr int calls = 20'000;
    double best = 1;
    for (int round = 0; round < rounds; ++round) {
        const double start = seconds_now();
        for (int index = 0; index < calls; ++index) {
            call();
        }
        best = std::min(best, (seconds_now() - start) / calls);
    }
    std::printf("%s %.1f\n", name, best * 1e9);
}

} // namespace

int main() {
    MPI_Init(nullptr, nullptr);
    int value = 0;
    report("call", [&] { MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD); });
    MPI_Request request = MPI_REQUEST_NULL;
    report("poll", [&] { MPI_Test(&request, &value, MPI_STATUS_IGNORE); });
    const int sink = open("/dev/null", O_WRONLY);
    report("write", [&] { return write(sink, &value, sizeof value); });
    MPI_Finalize();
}
