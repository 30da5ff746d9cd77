// Moves the program's static data into memory that the node's other PEs can map.
#include "spank/shmem/preload/static_data.hpp"

#include "spank/shmem/preload/direct.hpp"
#include "spank/shmem/preload/process.hpp"
#include "spank/shmem/preload/report.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace fathom::shmem {
namespace {

constinit Next<void*(std::size_t)> library_malloc("shmem_malloc");
constinit Next<void(void*)> library_free("shmem_free");
constinit Next<void()> library_barrier("shmem_barrier_all");

// What each PE shows the others, in the symmetric heap.
struct Offer {
    pid_t process;
    int file;
    ino_t inode; // in another PID namespace, the two above name some other file
    std::size_t bytes;
    std::uint64_t obstacles; // bits of facts
};

constinit std::span<char> pages;
constinit thread_local char* copy_for_child = nullptr;

char* map_pages(int flags, int file) {
    void* address = ::mmap(nullptr, pages.size(), PROT_READ | PROT_WRITE, flags, file, 0);
    return address == MAP_FAILED ? nullptr : static_cast<char*>(address);
}

// Leaves out blocks of zeros, so that a large array costs no memory until the program uses it.
void copy_pages_to(char* copy) {
    constexpr std::size_t block = 4096;
    for (std::size_t offset = 0; offset < pages.size(); offset += block) {
        const char* source = &pages[offset];
        if (*source != 0 || std::memcmp(source, source + 1, block - 1) != 0) {
            std::memcpy(copy + offset, source, block);
        }
    }
}

bool replace_pages_with(char* copy) {
    return ::mremap(copy, pages.size(), pages.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                    pages.data()) != MAP_FAILED;
}

// A child has to get variables of its own, with the values from the time of the fork.
void keep_fork_private() {
    const auto before = [] {
        copy_for_child = map_pages(MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (copy_for_child != nullptr) {
            copy_pages_to(copy_for_child);
        }
    };
    const auto in_parent = [] {
        if (copy_for_child != nullptr) {
            ::munmap(copy_for_child, pages.size());
        }
    };
    const auto in_child = [] {
        if (copy_for_child == nullptr || !replace_pages_with(copy_for_child)) {
            ::dprintf(STDERR_FILENO, "fathom: no memory for a forked child's static data\n");
            ::_exit(127);
        }
    };
    ::pthread_atfork(before, in_parent, in_child);
}

bool move_pages_into(int file) {
    char* copy = map_pages(MAP_SHARED, file);
    if (copy == nullptr) {
        return false;
    }
    // What a signal handler wrote between the copy and the swap would be lost.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    copy_pages_to(copy);
    const bool moved = replace_pages_with(copy);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (moved) {
        keep_fork_private();
    }
    return moved;
}

Offer make_offer(bool had_threads) {
    Offer offer{::getpid(), ::memfd_create("static data", MFD_CLOEXEC), 0, pages.size(), 0};
    struct stat status {};
    if (::ftruncate(offer.file, pages.size()) != 0 || ::fstat(offer.file, &status) != 0) {
        offer.obstacles |= bit_of(Fact::static_data_refused);
    }
    offer.inode = status.st_ino;
    // The library's own transfers would go on using the pages that it registered.
    offer.obstacles |= holds_pinning_device() ? bit_of(Fact::static_data_registered) : 0;
    offer.obstacles |= had_threads ? bit_of(Fact::static_data_early_threads) : 0;
    return offer;
}

const Offer& offer_of(unsigned pe, const Offer* mine) {
    return *reinterpret_cast<const Offer*>(reinterpret_cast<const char*>(mine) +
                                           direct::map.heap.shifts[pe]);
}

bool map_peer(unsigned pe, const Offer& offer) {
    std::array<char, 64> path{};
    std::snprintf(path.data(), path.size(), "/proc/%d/fd/%d", offer.process, offer.file);
    struct stat status {};
    if (offer.bytes != pages.size() || ::stat(path.data(), &status) != 0 ||
        status.st_ino != offer.inode) {
        return false;
    }
    const int file = ::open(path.data(), O_RDWR | O_CLOEXEC);
    const char* there = map_pages(MAP_SHARED, file);
    ::close(file);
    direct::map.static_data.shifts[pe] = there ? there - pages.data() : direct::out_of_reach;
    return there != nullptr;
}

// Collective. Notes every PE's obstacles, and tells whether there is none.
bool all_agree(const Offer* mine) {
    std::uint64_t obstacles = 0;
    library_barrier();
    for (unsigned pe = 0; pe < direct::map.pes; ++pe) {
        obstacles |= offer_of(pe, mine).obstacles;
    }
    library_barrier();
    report::note_all(obstacles);
    return obstacles == 0;
}

bool share(unsigned my_pe, Offer* mine) {
    if (!all_agree(mine)) {
        return false;
    }
    bool ready = true;
    for (unsigned pe = 0; pe < direct::map.pes && ready; ++pe) {
        ready = pe == my_pe || map_peer(pe, offer_of(pe, mine));
    }
    if (!ready || !move_pages_into(mine->file)) {
        mine->obstacles = bit_of(Fact::static_data_refused);
    }
    return all_agree(mine);
}

} // namespace

void share_static_data(int my_pe, bool had_threads) {
    auto* mine = static_cast<Offer*>(library_malloc(sizeof(Offer)));
    if (mine == nullptr) {
        return;
    }
    direct::add_allocation(mine, sizeof(Offer));
    if (direct::reaches_every_heap()) {
        pages = static_data_pages();
        *mine = make_offer(had_threads);
        if (share(my_pe, mine)) {
            direct::map.static_data.extend(pages.data(), pages.size());
        }
        ::close(mine->file);
    } else {
        report::note(Fact::static_data_not_one_node);
    }
    library_free(mine);
}

} // namespace fathom::shmem
