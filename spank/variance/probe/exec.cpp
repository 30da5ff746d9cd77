// Leaves Fathom's libraries out of LD_PRELOAD for a program that could not load them, since the
// loader would say so on the program's standard error: one in another root, or a 32-bit one.
#include "spank/variance/probe/launch.hpp"
#include "spank/variance/probe/recording_file.hpp"
#include "spank/variance/probe/wrappers.hpp"

#include <alloca.h>

#include <cstdlib>
#include <string_view>

namespace fathom::variance {
namespace {

constexpr std::string_view preload_prefix = "LD_PRELOAD=";

constinit Next next_execve{};
constinit Next next_execvpe{};
std::atomic<const char*> own_path;

std::string_view own_folder() {
    const char* path = own_path;
    const char* slash = std::strrchr(path, '/');
    return slash != nullptr ? std::string_view(path, slash) : std::string_view(path);
}

bool has_to_stay_out(const Launch& launch) {
    const KeepErrno keep;
    look_up_exec();
    const Obstacle* obstacle =
        ::access(own_path, R_OK) != 0 ? &container : obstacle_of(launch, own_folder());
    if (obstacle != nullptr) {
        note_obstacle(std::getenv(folder_variable), *obstacle);
    }
    return !keeps_preload(obstacle);
}

// Copies the setting without the libraries that lie in the probe's folder.
void copy_without_fathom(const char* setting, char* copy) {
    copy = static_cast<char*>(::mempcpy(copy, setting, preload_prefix.size()));
    for (const char* entry = setting + preload_prefix.size(); *entry != '\0';) {
        std::size_t length = std::strcspn(entry, ": ");
        length += entry[length] != '\0' ? 1 : 0;
        if (std::strncmp(entry, own_path, own_folder().size() + 1) != 0) {
            copy = static_cast<char*>(::mempcpy(copy, entry, length));
        }
        entry += length;
    }
    *copy = '\0';
}

// This may run between vfork and exec, so the new environment goes on the stack.
Word execute(void* next, const Launch& launch) {
    const auto [program, search_path, arguments, environment] = launch;
    if (program == nullptr || environment == nullptr || !has_to_stay_out(launch)) {
        return call(next, program, arguments, environment);
    }
    std::size_t count = 0;
    while (environment[count] != nullptr) {
        ++count;
    }
    auto** changed = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
    for (std::size_t index = 0; index <= count; ++index) {
        changed[index] = environment[index];
        if (index < count && std::string_view(environment[index]).starts_with(preload_prefix)) {
            changed[index] = static_cast<char*>(alloca(std::strlen(environment[index]) + 1));
            copy_without_fathom(environment[index], changed[index]);
        }
    }
    return call(next, program, arguments, changed);
}

Word execute_file(const char* path, char** arguments, char** environment) {
    return execute(next_execve.get("execve", next_definition),
                   {path, nullptr, arguments, environment});
}

Word execute_from_path(const char* name, char** arguments, char** environment) {
    return execute(next_execvpe.get("execvpe", next_definition),
                   {name, std::getenv("PATH"), arguments, environment});
}

} // namespace

void look_up_exec() {
    if (own_path == nullptr) {
        next_execve.get("execve", next_definition);
        next_execvpe.get("execvpe", next_definition);
        own_path = probe_path();
    }
}

FATHOM_EXPORT(execve, (const char* path, char** arguments, char** environment)) {
    return execute_file(path, arguments, environment);
}

FATHOM_EXPORT(execv, (const char* path, char** arguments)) {
    return execute_file(path, arguments, environ);
}

FATHOM_EXPORT(execvpe, (const char* name, char** arguments, char** environment)) {
    return execute_from_path(name, arguments, environment);
}

FATHOM_EXPORT(execvp, (const char* name, char** arguments)) {
    return execute_from_path(name, arguments, environ);
}

} // namespace fathom::variance
