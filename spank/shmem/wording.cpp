// The words in a record for what a PE found out.
#include "spank/shmem/wording.hpp"

namespace fathom::shmem {
namespace {

struct Wording {
    Fact fact;
    const char* note;
    const char* advice = nullptr;
};

constexpr Wording wordings[] = {
    {Fact::running, "A PE ended without finalizing, so its last operations are not counted."},
    {Fact::untested_library,
     "Contexts and direct access are off: Fathom was not tested with this library or release."},
    {Fact::untested_components,
     "Contexts and direct access are off: Open MPI is not using UCX for transfers and atomics.",
     "Unset OMPI_MCA_spml and OMPI_MCA_atomic."},
    {Fact::bypassing_caller,
     "Contexts and direct access are off: the program or a profiler calls OpenSHMEM by its "
     "Fortran or pshmem names, or in some other way that Fathom cannot follow."},
    {Fact::no_pmix, "The step was started without PMIx.", no_pmix_advice},
    {Fact::low_memlock, "The node has RDMA, and too little memory may be locked.",
     low_memlock_advice},
    {Fact::exit_crash_avoided,
     "OMPI_MCA_osc=^rdma was set, without which Open MPI 4 crashes in shmem_finalize."},
    {Fact::not_thread_multiple,
     "No pool of contexts was made: the program did not ask for SHMEM_THREAD_MULTIPLE."},
    {Fact::pool_cut_short, "The pool is smaller than asked for: descriptors or memory ran short.",
     "Raise the limit on open files (ulimit -n) for a full pool of contexts."},
    {Fact::threads_shared, "More threads communicated than the pool has contexts, so some shared.",
     "If those threads run at once, raise --cpus-per-task or --shmem-contexts=N."},
    {Fact::own_contexts, "The program created contexts of its own, and got them from the pool."},
    {Fact::peers_out_of_reach,
     "Direct access reached the PEs on the same node; the others went through the network."},
    {Fact::no_peer_in_reach,
     "Direct access reached no other PE: the library shares no peer's heap with this one.",
     "For direct access, put several tasks on a node and keep shared memory in UCX_TLS."},
    {Fact::atomics_by_library,
     "Atomics were left to the library, since a NIC's and the processor's do not mix.",
     "If most atomics stay on the node, UCX_ATOMIC_MODE=cpu makes those direct."},
    {Fact::static_data_by_library, "Many operations on the node went to static data.",
     "On one node, --shmem-direct=all reaches static data by load and store too."},
    {Fact::static_data_not_one_node,
     "Static data is not direct: that needs all PEs on one node, with shared heaps."},
    {Fact::static_data_registered,
     "Static data is not direct: UCX has registered it with a device, so it cannot be moved.",
     "For --shmem-direct=all on this node, set UCX_TLS=self,posix,sysv."},
    {Fact::static_data_early_threads,
     "Static data is not direct: threads were running before shmem_init, so it cannot be moved.",
     "For --shmem-direct=all, call shmem_init before any thread starts."},
    {Fact::static_data_refused,
     "Static data is not direct: the PEs run different programs, or cannot map each other's."},
    {Fact::heap_exhausted, "An allocation did not fit into the symmetric heap.",
     "Ask for a larger heap with --shmem-heap=SIZE, or --shmem-heap=auto and more memory."},
    {Fact::fences_joined_threads,
     "The threads went back to one context: their fences kept waiting for each other's transfers."},
};

} // namespace

void explain(std::uint64_t facts, ShmemUse& use) {
    for (const Wording& wording : wordings) {
        if ((facts & bit_of(wording.fact)) == 0) {
            continue;
        }
        use.notes.emplace_back(wording.note);
        if (wording.advice != nullptr) {
            use.advice.emplace_back(wording.advice);
        }
    }
}

} // namespace fathom::shmem
