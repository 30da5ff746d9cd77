// footprint EDGES SECONDS: makes MPI calls with about that many edges between them, and prints the
// kilobytes of memory that the process then has, without those of files on disk.
#include "tests/variance/programs/work.hpp"

#include <mpi.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string>
#include <utility>

namespace {

template <int site>
[[gnu::noinline]] int send_from_site() {
    return MPI_Send(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, site, MPI_COMM_WORLD) + site;
}

constexpr auto sites = []<int... site>(std::integer_sequence<int, site...>) {
    return std::array{send_from_site<site>...};
}
(std::make_integer_sequence<int, 100>());

long kilobytes_in_use() {
    std::ifstream status("/proc/self/status");
    long sum = 0;
    for (std::string word; status >> word;) {
        if (long size = 0; (word == "RssAnon:" || word == "RssShmem:") && status >> size) {
            sum += size;
        }
    }
    return sum;
}

} // namespace

int main(int, char** words) {
    MPI_Init(nullptr, nullptr);
    const auto used =
        std::min(static_cast<std::size_t>(std::sqrt(std::strtod(words[1], nullptr))), sites.size());
    std::minstd_rand random;
    for (const double end = seconds_now() + std::strtod(words[2], nullptr); seconds_now() < end;) {
        [[maybe_unused]] const volatile double result = work(5000);
        sites.at(random() % used)();
    }
    std::printf("%ld\n", kilobytes_in_use());
    MPI_Finalize();
}
