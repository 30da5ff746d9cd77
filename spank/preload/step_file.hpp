// A program's own file in the step's folder. It is mapped and holds no descriptor, takes pages only
// as they are used, and is locked until the program ends, whereupon fathomd takes it away.
#pragma once

#include "spank/preload/fixed_text.hpp"
#include "spank/preload/obstacle.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <initializer_list>
#include <span>

namespace fathom::preload {

// The first of these variables that holds a number, or 0.
std::uint32_t first_number(std::initializer_list<std::string_view> variables);

// The launcher's word, since asking MPI would need its handles.
std::uint32_t rank_from_launcher();

// One of the two is null. No byte of the memory may be touched until it has been reserved.
struct Mapping {
    std::byte* memory;
    const Obstacle* obstacle;
};

// Creates the file PREFIX<rank>.<number>, and gives its path. It is refused once the files of the
// rank's ended programs, which count against the job's memory, take `most_waiting` bytes.
Mapping create_step_file(const char* folder, std::string_view prefix, std::size_t size,
                         std::size_t most_waiting, PathText& path);

// Maps a further part, beyond the present end or within it.
Mapping extend_step_file(const PathText& path, std::size_t offset, std::size_t size);

// Makes the items from `first` up to `end` usable, given that those before them are. False if the
// file system is full.
template <typename Item>
bool reserve(Item* items, std::size_t first, std::size_t end) {
    const auto page_size = static_cast<std::uintptr_t>(::getpagesize());
    const auto begin = reinterpret_cast<std::uintptr_t>(items + first);
    for (std::uintptr_t page = (first == 0 ? begin : begin + page_size - 1) & -page_size;
         page < reinterpret_cast<std::uintptr_t>(items + end); page += page_size) {
        // The kernel adds 0 to a word, and so gets the page. Where the program would get SIGBUS,
        // it reports an error. Unlike MADV_POPULATE_WRITE, this works before Linux 5.14.
        if (::syscall(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0 ||
            ::syscall(SYS_futex, page, FUTEX_WAKE_OP_PRIVATE, 0L, 0L, page,
                      FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) < 0) {
            return false;
        }
    }
    return true;
}

} // namespace fathom::preload
