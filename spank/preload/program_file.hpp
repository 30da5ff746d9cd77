// Whether the loader would put a preload into the program in a file.
#pragma once

#include "spank/preload/fixed_text.hpp"
#include "spank/preload/obstacle.hpp"
#include "spank/preload/system.hpp"

#include <elf.h>
#include <sys/prctl.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

#include <algorithm>

namespace fathom::preload {

#ifdef __aarch64__
inline constexpr Elf64_Half own_machine = EM_AARCH64;
#else
inline constexpr Elf64_Half own_machine = EM_X86_64;
#endif

inline bool is_executable(const char* path) {
    struct stat status {};
    return ::syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0 && status_of(path, status) &&
           S_ISREG(status.st_mode);
}

// By the rules of execve(2) and capabilities(7).
inline bool gains_privileges(const char* path) {
    constexpr mode_t set_gid = S_ISGID | S_IXGRP;
    struct stat status {};
    struct statfs mount {};
    const uid_t user = ::getuid();
    const bool asks =
        status_of(path, status) &&
        (((status.st_mode & S_ISUID) != 0 && status.st_uid != user) ||
         ((status.st_mode & set_gid) == set_gid && status.st_gid != ::getgid()) ||
         (user != 0 && ::syscall(SYS_getxattr, path, "security.capability", nullptr, 0) > 0));
    return asks && ::syscall(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) != 1 &&
           ::syscall(SYS_statfs, path, &mount) == 0 && (mount.f_flags & ST_NOSUID) == 0;
}

// The loader has no interpreter either, but it has a library's name, and obeys LD_PRELOAD.
inline bool is_static(const RawFile& file, const Elf64_Ehdr& header) {
    // patchelf moves the interpreter's segment behind all others.
    std::array<Elf64_Phdr, 32> segments{};
    std::array<Elf64_Dyn, 8> entries{};
    file.read(segments.data(), std::min(sizeof segments, header.e_phnum * sizeof(Elf64_Phdr)),
              header.e_phoff);
    for (const Elf64_Phdr& segment : segments) {
        if (segment.p_type == PT_INTERP) {
            return false;
        }
        if (segment.p_type == PT_DYNAMIC) {
            file.read(entries.data(), sizeof entries, segment.p_offset);
        }
    }
    return std::ranges::count(entries, DT_SONAME, &Elf64_Dyn::d_tag) == 0;
}

// The first line of a script, or the header of a program.
union FileStart {
    std::array<char, 256> line;
    Elf64_Ehdr header;
};

// Null if nothing is in the way. For a script that depends on its interpreter.
inline const Obstacle* obstacle_of_file(const char* path, bool is_interpreter = false) {
    FileStart start{};
    {
        const RawFile file(path, O_RDONLY);
        file.read(&start, sizeof start - 1);
        if (std::memcmp(&start, ELFMAG, SELFMAG) == 0) {
            if (start.header.e_ident[EI_CLASS] != ELFCLASS64 ||
                start.header.e_machine != own_machine) {
                return &foreign_program;
            }
            if (is_static(file, start.header)) {
                return &static_program;
            }
        }
    }
    if (std::memcmp(&start, "#!", 2) != 0) {
        return gains_privileges(path) ? &privileged_program : nullptr;
    }
    char* interpreter = &start.line[2] + std::strspn(&start.line[2], " \t");
    interpreter[std::strcspn(interpreter, " \t\n")] = '\0';
    return !is_interpreter && is_executable(interpreter) ? obstacle_of_file(interpreter, true)
                                                         : nullptr;
}

} // namespace fathom::preload
