// Turns an address into a call site that means something outside the process. This asks the kernel
// and not the loader: the thread may hold a lock, such as malloc's, for which another waits while
// it holds the loader's.
#include "spank/variance/probe/sites.hpp"

#include "spank/preload/aside.hpp"
#include "spank/preload/step_file.hpp"
#include "spank/preload/system.hpp"
#include "spank/variance/probe/track_writer.hpp"

#include <elf.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <span>

namespace fathom::variance {
namespace {

// A module's code in memory.
struct Code {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::uintptr_t base; // what the loader added to the addresses in the file
};

std::array<Code, max_modules> code_of_modules;

// Of /proc/self/maps: "begin-end rwxp offset device inode path".
using Line = std::array<char, sizeof(Module::path) + 80>;

Code code_in(const Line& line) {
    Code code{};
    std::uintptr_t offset = 0;
    const char* next = std::from_chars(line.begin(), line.end(), code.begin, 16).ptr;
    next = std::from_chars(next + 1, line.end(), code.end, 16).ptr;
    std::from_chars(next + std::strlen(" rwxp "), line.end(), offset, 16);
    code.base = code.begin - offset;
    return code;
}

bool find_line(std::uintptr_t address, Line& line) {
    const preload::RawFile maps("/proc/self/maps", O_RDONLY);
    std::array<char, 2048> chunk{};
    std::size_t length = 0;
    for (long at = 0, got = 0; (got = maps.read(chunk.data(), chunk.size(), at)) > 0; at += got) {
        for (const char letter : std::span(chunk).first(got)) {
            if (letter != '\n') {
                line[length] = letter;
                length = std::min(length + 1, line.size() - 1);
                continue;
            }
            line[length] = '\0';
            length = 0;
            if (const Code code = code_in(line); address < code.end) {
                return address >= code.begin;
            }
        }
    }
    return false;
}

// How far the segment at that offset of the file lies from its address.
std::uintptr_t shift_of(const char* path, std::uintptr_t offset) {
    const preload::RawFile file(path, O_RDONLY);
    Elf64_Ehdr header{};
    std::array<Elf64_Phdr, 16> segments{};
    file.read(&header, sizeof header);
    file.read(segments.data(), sizeof segments, header.e_phoff);
    for (const Elf64_Phdr& segment : segments) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            return segment.p_vaddr - segment.p_offset;
        }
    }
    return 0;
}

// Code that has no file, or that /proc does not show, gets a module without a path.
Code describe(std::uintptr_t address, Module& module) {
    Line line{};
    if (!find_line(address, line)) {
        return {address, address + 1, address};
    }
    Code code = code_in(line);
    if (const char* path = std::strchr(line.data(), '/')) {
        std::strncpy(module.path.data(), path, module.path.size() - 1);
        code.base -= shift_of(path, address - code.base);
        if (struct stat status{}; preload::status_of(path, status)) {
            module.size = status.st_size;
            module.modified = status.st_mtime;
        }
    }
    return code;
}

} // namespace

Site locate(Recording& recording, const void* site) {
    const auto address = reinterpret_cast<std::uintptr_t>(site);
    // After a fork, entries past the new recording's count are the parent's.
    const std::uint32_t count = std::atomic_ref(recording.module_count).load();
    for (std::uint32_t index = 0; index < count && index < max_modules; ++index) {
        Code& code = code_of_modules[index];
        if (address < std::atomic_ref(code.end).load() && address >= code.begin) {
            return {index, static_cast<std::uint32_t>(address - code.base)};
        }
    }
    const std::uint32_t index =
        site != nullptr ? claim(recording.module_count, max_modules) : max_modules;
    if (index >= max_modules || !preload::reserve(&recording.modules[index], 0, 1)) {
        return {max_modules, 0};
    }
    Code found{};
    preload::with_own_descriptors([&] { found = describe(address, recording.modules[index]); });
    Code& code = code_of_modules[index];
    code.begin = found.begin;
    code.base = found.base;
    std::atomic_ref(code.end).store(found.end);
    return {index, static_cast<std::uint32_t>(address - code.base)};
}

} // namespace fathom::variance
