// What the preloads and the SPANK plugin both check before they let a program start.
#pragma once

#include "spank/preload/program_file.hpp"

namespace fathom::preload {

// step_folder_variable, whose header needs more than libc.
inline constexpr std::string_view folder_variable = "FATHOM_STEP_FOLDER";

// A program that is about to be executed.
struct Launch {
    const char* program;
    const char* search_path; // null if `program` is a path
    char* const* arguments;
    char* const* environment;
};

// Looks for the program as execvp does, if given a search path.
inline bool find_program(const Launch& launch, PathText& path) {
    if (launch.search_path == nullptr || std::strchr(launch.program, '/') != nullptr) {
        path.assign(launch.program);
        return is_executable(path.c_str());
    }
    for (const char* folder = launch.search_path; *folder != '\0';) {
        const std::size_t length = std::strcspn(folder, ":");
        path.assign(length != 0 ? std::string_view(folder, length) : ".", "/", launch.program);
        if (is_executable(path.c_str())) {
            return true;
        }
        folder += length + (folder[length] == ':' ? 1 : 0);
    }
    return false;
}

// Whether one of the words that start with `prefix` has the item in a comma-separated list.
inline bool lists(char* const* words, std::string_view prefix, std::string_view wanted) {
    for (; words != nullptr && *words != nullptr; ++words) {
        const bool relevant = std::string_view(*words).starts_with(prefix);
        for (const char* item = *words; relevant && *item != '\0';
             item += std::strspn(item, ",=")) {
            const std::size_t length = std::strcspn(item, ",=");
            if (std::string_view(item, length) == wanted) {
                return true;
            }
            item += length;
        }
    }
    return false;
}

inline bool is_apptainer(const Launch& launch) {
    const std::string_view name = file_name_of(launch.program);
    return name == "apptainer" || name == "singularity";
}

// Apptainer hands LD_PRELOAD on to a container that lacks the library. Binding it in unasked is no
// way out: that fails with --writable, and draws warnings where the site forbids binds.
inline bool is_closed_container(const Launch& launch, std::string_view library_folder) {
    return is_apptainer(launch) && !lists(launch.arguments, "", library_folder) &&
           !lists(launch.environment, "APPTAINER_BIND", library_folder) &&
           !lists(launch.environment, "SINGULARITY_BIND", library_folder);
}

// These start their programs on another host, through a daemon, or without libc's help.
inline const Obstacle* obstacle_of_launcher(const Launch& launch) {
    if (is_apptainer(launch) && (lists(launch.arguments, "--", "--cleanenv") ||
                                 lists(launch.arguments, "--", "--containall"))) {
        return &clean_container;
    }
    const std::string_view name = file_name_of(launch.program);
    return name == "ssh" || name == "docker" || name == "podman" ? &other_launcher : nullptr;
}

inline const Obstacle* obstacle_of_environment(char* const* environment,
                                               std::string_view library_folder) {
    const char* preloads = value_in(environment, "LD_PRELOAD");
    if (preloads == nullptr ||
        std::string_view(preloads).find(library_folder) == std::string_view::npos) {
        return &dropped_preload;
    }
    return value_in(environment, folder_variable) == nullptr ? &dropped_folder : nullptr;
}

// Null also for a program that does not exist, since callers try one folder after another.
inline const Obstacle* obstacle_of(const Launch& launch, std::string_view library_folder) {
    PathText path;
    if (!find_program(launch, path)) {
        return nullptr;
    }
    const Obstacle* obstacle =
        is_closed_container(launch, library_folder) ? &container : obstacle_of_file(path.c_str());
    obstacle = obstacle != nullptr ? obstacle : obstacle_of_launcher(launch);
    return obstacle != nullptr ? obstacle
                               : obstacle_of_environment(launch.environment, library_folder);
}

} // namespace fathom::preload
