// What the probe and the SPANK plugin both check before they let a program start.
#pragma once

#include "spank/variance/obstacle.hpp"
#include "spank/variance/probe/system.hpp"
#include "spank/variance/recording.hpp"

#include <elf.h>

#include <cstring>

namespace fathom::variance {

inline void note_obstacle(const char* step_folder, const Obstacle& obstacle) {
    if (step_folder != nullptr) {
        PathBuffer path;
        std::snprintf(path.data(), path.size(), "%s/%s%s", step_folder, obstacle_prefix,
                      obstacle.name);
        const RawFile note(path.data(), O_WRONLY | O_CREAT | O_EXCL);
    }
}

// A static program ignores LD_PRELOAD, and may start others that can use it.
inline bool keeps_preload(const Obstacle* obstacle) {
    return obstacle == nullptr || obstacle == &static_program;
}

// Null for a script, and for a program that can load the probe.
inline const Obstacle* obstacle_of_file(const char* path) {
    const RawFile file(path, O_RDONLY);
    Elf64_Ehdr header{};
    if (file.read(&header, sizeof header) < 0 || std::memcmp(&header, ELFMAG, SELFMAG) != 0) {
        return nullptr;
    }
    if (header.e_ident[EI_CLASS] != ELFCLASS64) {
        return &foreign_program;
    }
    // The interpreter has to come before the first loaded segment, so it is among the first few.
    std::array<Elf64_Phdr, 8> segments{};
    file.read(segments.data(), sizeof segments, header.e_phoff);
    for (const Elf64_Phdr& segment : segments) {
        if (segment.p_type == PT_INTERP) {
            return nullptr;
        }
    }
    return &static_program;
}

// Looks for the program as execvp does, if given a search path.
inline const Obstacle* obstacle_of(const char* program, const char* search_path) {
    if (search_path == nullptr || std::strchr(program, '/') != nullptr) {
        return obstacle_of_file(program);
    }
    for (const char* folder = search_path; *folder != '\0';) {
        const auto length = static_cast<int>(std::strcspn(folder, ":"));
        PathBuffer path;
        std::snprintf(path.data(), path.size(), "%.*s/%s", length, folder, program);
        if (::access(path.data(), X_OK) == 0) {
            return obstacle_of_file(path.data());
        }
        folder += length + (folder[length] == ':' ? 1 : 0);
    }
    return nullptr;
}

} // namespace fathom::variance
