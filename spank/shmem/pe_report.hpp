// The file that the preload leaves in the step's folder for each PE. It holds numbers, and fathomd
// supplies the words, so a job can put no sentence of its own into a record.
#pragma once

#include "spank/shmem/request.hpp"

#include <array>
#include <cstdint>
#include <string_view>

namespace fathom::shmem {

inline constexpr std::string_view pe_report_prefix = "shmem-";

// What a PE found out. Add new ones at the end: a job may outlast an upgrade of fathomd.
enum class Fact : std::uint32_t {
    running,
    untested_library,
    untested_components,
    bypassing_caller,
    no_pmix,
    low_memlock,
    exit_crash_avoided,
    not_thread_multiple,
    pool_cut_short,
    threads_shared,
    own_contexts,
    peers_out_of_reach,
    no_peer_in_reach,
    atomics_by_library,
    static_data_by_library,
    static_data_not_one_node,
    static_data_registered,
    static_data_early_threads,
    static_data_refused,
    heap_exhausted,
    fences_joined_threads,
};

inline constexpr Fact last_fact = Fact::fences_joined_threads;

// These two also go to the job's standard error, since the program is about to fail.
inline constexpr const char* no_pmix_advice =
    "Open MPI's OpenSHMEM needs PMIx to find the other tasks: start it with srun --mpi=pmix.";
inline constexpr const char* low_memlock_advice =
    "The limit on locked memory (ulimit -l) is below the symmetric heap, which RDMA has to lock: "
    "ask the admin for LimitMEMLOCK=infinity for slurmd and PropagateResourceLimitsExcept=MEMLOCK.";

constexpr std::uint64_t bit_of(Fact fact) {
    return std::uint64_t{1} << static_cast<std::uint32_t>(fact);
}

struct PeReport {
    static constexpr std::array<char, 8> version_1{'f', 's', 'h', 'm', 'e', 'm', '0', '1'};

    std::array<char, 8> format = version_1;
    std::array<char, 48> implementation{};
    std::uint64_t facts = 0;
    std::uint64_t heap_bytes = 0;
    std::uint64_t direct_operations = 0;
    std::uint64_t network_operations = 0;
    std::uint32_t pes = 0;
    std::uint32_t contexts = 0;
    std::uint32_t threads = 0;
    Direct direct = Direct::off;
};

} // namespace fathom::shmem
