// What the preload needs to know of the process that it runs in.
#include "spank/shmem/preload/process.hpp"

#include "spank/preload/scope.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>

namespace fathom::shmem {
namespace {

template <typename Test>
std::size_t count_entries(const char* path, Test test) {
    DIR* folder = ::opendir(path);
    if (folder == nullptr) {
        return 0;
    }
    std::size_t count = 0;
    while (const dirent* entry = ::readdir(folder)) {
        count += entry->d_name[0] != '.' && test(::dirfd(folder), entry->d_name) ? 1 : 0;
    }
    ::closedir(folder);
    return count;
}

std::size_t count_entries(const char* path) {
    return count_entries(path, [](int, const char*) { return true; });
}

bool is_pinning_device(int folder, const char* link) {
    std::array<char, 64> target{};
    if (::readlinkat(folder, link, target.data(), target.size() - 1) < 0) {
        return false;
    }
    return std::ranges::any_of(
        std::array{"/dev/infiniband/", "/dev/xpmem", "/dev/knem", "/dev/kgni"},
        [&](const char* device) { return std::string_view(target.data()).starts_with(device); });
}

} // namespace

std::string_view value_of(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

// Not by strtoul or sscanf, which newer headers turn into names that other libcs lack.
std::uint64_t take_number(std::string_view& text) {
    std::uint64_t number = 0;
    text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
    return number;
}

std::size_t open_descriptors() {
    return count_entries("/proc/self/fd");
}

std::size_t thread_count() {
    return count_entries("/proc/self/task");
}

bool node_has_rdma() {
    return count_entries("/sys/class/infiniband") > 0;
}

bool holds_pinning_device() {
    return count_entries("/proc/self/fd", is_pinning_device) > 0;
}

std::span<char> static_data_pages() {
    const preload::Object& program = preload::program_object();
    // The last writable segment holds .data and .bss; its start may have been made read-only.
    ElfW(Addr) begin = 0;
    ElfW(Addr) end = 0;
    ElfW(Addr) end_of_read_only = 0;
    for (const auto& segment : program.segments()) {
        const ElfW(Addr) start = program.base() + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
            begin = start;
            end = start + segment.p_memsz;
        } else if (segment.p_type == PT_GNU_RELRO) {
            end_of_read_only = start + segment.p_memsz;
        }
    }
    const ElfW(Addr) page = ::getpagesize();
    begin = std::max(begin, end_of_read_only) / page * page;
    end = (end + page - 1) / page * page;
    return {reinterpret_cast<char*>(begin), end - begin};
}

} // namespace fathom::shmem
