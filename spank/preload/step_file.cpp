// A program's own file in the step's folder.
#include "spank/preload/step_file.hpp"

#include "spank/preload/system.hpp"

#include <sys/file.h>
#include <sys/resource.h>

namespace fathom::preload {
namespace {

constexpr std::size_t bytes_of_a_block = 512;

Mapping failure_to_open() {
    if (errno == EMFILE || errno == ENFILE) {
        return {nullptr, &no_descriptor};
    }
    const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == ENOMEM;
    return {nullptr, is_full ? &no_room : &hidden_folder};
}

// Growing a file past the limit would kill the program.
bool may_grow_to(std::size_t size) {
    rlimit limit{};
    return ::syscall(SYS_getrlimit, RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= size;
}

// Without access, so that neither mlockall nor a garbage collector brings its pages in.
Mapping map_closed(const RawFile& file, std::size_t offset, std::size_t size) {
    const long memory =
        ::syscall(SYS_mmap, nullptr, size, PROT_NONE, MAP_SHARED, file.get(), offset);
    if (memory == -1) {
        return {nullptr, &no_address_space};
    }
    ::syscall(SYS_munlock, memory, size);
    ::syscall(SYS_madvise, memory, size, MADV_RANDOM);
    ::syscall(SYS_madvise, memory, size, MADV_NOHUGEPAGE);
    return {reinterpret_cast<std::byte*>(memory), nullptr};
}

Mapping map_part(const PathText& path, std::size_t offset, std::size_t size) {
    const RawFile file(path.c_str(), O_RDWR | O_NOFOLLOW);
    if (!file) {
        return failure_to_open();
    }
    // ftruncate could undo what another thread has just added.
    struct stat status {};
    if (!status_of(file.get(), status) ||
        (static_cast<std::size_t>(status.st_size) < offset + size &&
         ::syscall(SYS_pwrite64, file.get(), "", 1L, offset + size - 1) != 1)) {
        return {nullptr, &no_room};
    }
    return map_closed(file, offset, size);
}

// A lock lasts as long as a mapping of the open file, however the program ends. This mapping is
// for that alone: a child must not inherit it, but one that libc never heard of needs the others.
const Obstacle* hold_until_end(const RawFile& file, std::size_t size) {
    // Nobody tries the lock of an empty file, so it is free.
    ::syscall(SYS_flock, file.get(), LOCK_EX | LOCK_NB);
    const Mapping hold = map_closed(file, 0, 1);
    if (hold.memory == nullptr) {
        return hold.obstacle;
    }
    ::syscall(SYS_madvise, hold.memory, 1L, MADV_DONTFORK);
    return ::syscall(SYS_ftruncate, file.get(), size) == 0 ? nullptr : &no_room;
}

// 0 while its program runs.
std::size_t bytes_waiting_in(const PathText& path) {
    const RawFile file(path.c_str(), O_RDONLY | O_NOFOLLOW);
    struct stat status {};
    const bool has_ended = status_of(file.get(), status) && status.st_size > 0 &&
                           ::syscall(SYS_flock, file.get(), LOCK_SH | LOCK_NB) == 0;
    return has_ended ? status.st_blocks * bytes_of_a_block : 0;
}

// Under the first free number, which the rank's earlier files come before unless fathomd is at
// work.
const Obstacle* create_held(const char* folder, std::string_view prefix, std::size_t size,
                            std::size_t most_waiting, PathText& path) {
    const std::uint32_t rank = rank_from_launcher();
    std::size_t waiting = 0;
    for (std::uint32_t number = 0;; ++number) {
        path.assign(folder, "/", prefix, rank, ".", number);
        if (const RawFile file(path.c_str(), O_RDWR | O_CREAT | O_EXCL); file) {
            const Obstacle* obstacle = hold_until_end(file, size);
            if (obstacle != nullptr) {
                ::syscall(SYS_unlinkat, AT_FDCWD, path.c_str(), 0);
            }
            return obstacle;
        }
        if (errno != EEXIST) {
            return failure_to_open().obstacle;
        }
        // One file is never too many, however large: its program may have ended a moment ago.
        const std::size_t more = bytes_waiting_in(path);
        if (waiting > 0 && more > 0 && waiting + more >= most_waiting) {
            return &backlog;
        }
        waiting += more;
    }
}

} // namespace

std::uint32_t first_number(std::initializer_list<std::string_view> variables) {
    for (const std::string_view variable : variables) {
        const char* text = value_in(environ, variable);
        std::uint32_t number = 0;
        if (text != nullptr &&
            std::from_chars(text, text + std::strlen(text), number).ec == std::errc()) {
            return number;
        }
    }
    return 0;
}

// mpirun's variables come first, as its ranks all inherit the Slurm variables of their parent.
std::uint32_t rank_from_launcher() {
    return first_number({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"});
}

Mapping create_step_file(const char* folder, std::string_view prefix, std::size_t size,
                         std::size_t most_waiting, PathText& path) {
    const Obstacle* obstacle = may_grow_to(size)
                                   ? create_held(folder, prefix, size, most_waiting, path)
                                   : &file_size_limit;
    return obstacle != nullptr ? Mapping{nullptr, obstacle} : map_part(path, 0, size);
}

Mapping extend_step_file(const PathText& path, std::size_t offset, std::size_t size) {
    return may_grow_to(offset + size) ? map_part(path, offset, size)
                                      : Mapping{nullptr, &file_size_limit};
}

} // namespace fathom::preload
