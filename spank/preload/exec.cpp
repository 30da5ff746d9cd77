// Leaves Fathom's libraries out of LD_PRELOAD for a program that could not load them, since the
// loader would say so on the program's standard error: one in another root, or a 32-bit one.
#include "spank/preload/exec.hpp"

#include "spank/preload/launch.hpp"
#include "spank/preload/next.hpp"

#include <alloca.h>

#include <cstdarg>
#include <cstdlib>
#include <string_view>

namespace fathom::preload {
namespace {

constexpr std::string_view preload_prefix = "LD_PRELOAD=";

constinit Next next_execve{};
constinit Next next_execvpe{};
constinit Next next_spawn{};
constinit Next next_spawnp{};
std::atomic<const char*> own_file;

std::string_view own_folder() {
    const char* path = own_file;
    const char* slash = std::strrchr(path, '/');
    return slash != nullptr ? std::string_view(path, slash) : std::string_view(path);
}

bool has_to_stay_out(const Launch& launch) {
    const KeepErrno keep;
    const Obstacle* obstacle =
        ::access(own_file, R_OK) != 0 ? &container : obstacle_of(launch, own_folder());
    if (obstacle != nullptr) {
        on_obstacle(*obstacle, launch.program);
    }
    return !keeps_preload(obstacle);
}

// Copies the setting without the libraries that lie in this preload's folder.
void copy_without_fathom(const char* setting, char* copy) {
    copy = static_cast<char*>(::mempcpy(copy, setting, preload_prefix.size()));
    for (const char* entry = setting + preload_prefix.size(); *entry != '\0';) {
        std::size_t length = std::strcspn(entry, ": ");
        length += entry[length] != '\0' ? 1 : 0;
        if (std::strncmp(entry, own_file, own_folder().size() + 1) != 0) {
            copy = static_cast<char*>(::mempcpy(copy, entry, length));
        }
        entry += length;
    }
    *copy = '\0';
}

// Calls `start` with the environment to use. This may run between vfork and exec, so a changed one
// goes on the stack.
Word with_environment(const Launch& launch, auto start) {
    look_up_exec();
    char* const* environment = launch.environment;
    if (launch.program == nullptr || environment == nullptr || !has_to_stay_out(launch)) {
        return start(environment);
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
    return start(changed);
}

Word execute(const Next& next, const Launch& launch) {
    return with_environment(launch, [&](char* const* environment) {
        return call(next.known(), launch.program, launch.arguments, environment);
    });
}

// For execl and its kin, which libc does not pass through execve's wrapper. `start` gets the
// arguments as an array, with `rest` just past their end.
Word with_arguments(char* first, std::va_list& rest, auto start) {
    std::va_list ahead;
    va_copy(ahead, rest);
    std::size_t count = 0;
    for (const char* word = first; word != nullptr; word = va_arg(ahead, char*)) {
        ++count;
    }
    va_end(ahead);
    auto** arguments = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
    arguments[0] = first;
    for (std::size_t index = 1; index <= count; ++index) {
        arguments[index] = va_arg(rest, char*);
    }
    return start(arguments);
}

Word spawn(const Next& next, const Launch& launch, Word child, Word actions, Word attributes) {
    return with_environment(launch, [&](char* const* environment) {
        return call(next.known(), child, launch.program, actions, attributes, launch.arguments,
                    environment);
    });
}

} // namespace

void look_up_exec() {
    if (own_file == nullptr) {
        next_execve.get("execve", next_definition);
        next_execvpe.get("execvpe", next_definition);
        next_spawn.get("posix_spawn", next_definition);
        next_spawnp.get("posix_spawnp", next_definition);
        own_file = own_path();
    }
}

FATHOM_EXPORT(execve, (const char* path, char** arguments, char** environment)) {
    return execute(next_execve, {path, nullptr, arguments, environment});
}

FATHOM_EXPORT(execv, (const char* path, char** arguments)) {
    return execute(next_execve, {path, nullptr, arguments, environ});
}

FATHOM_EXPORT(execvpe, (const char* name, char** arguments, char** environment)) {
    return execute(next_execvpe, {name, std::getenv("PATH"), arguments, environment});
}

FATHOM_EXPORT(execvp, (const char* name, char** arguments)) {
    return execute(next_execvpe, {name, std::getenv("PATH"), arguments, environ});
}

#define FATHOM_EXPORT_LISTED(name, next, search_path, environment)                                 \
    FATHOM_EXPORT(name, (const char* program, char* first, ...)) {                                 \
        std::va_list rest;                                                                         \
        va_start(rest, first);                                                                     \
        const Word result = with_arguments(first, rest, [&](char** arguments) {                    \
            return execute(next, {program, search_path, arguments, environment});                  \
        });                                                                                        \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

FATHOM_EXPORT_LISTED(execl, next_execve, nullptr, environ)
FATHOM_EXPORT_LISTED(execle, next_execve, nullptr, va_arg(rest, char**))
FATHOM_EXPORT_LISTED(execlp, next_execvpe, std::getenv("PATH"), environ)

FATHOM_EXPORT(posix_spawn, (Word child, const char* path, Word actions, Word attributes,
                            char** arguments, char** environment)) {
    return spawn(next_spawn, {path, nullptr, arguments, environment}, child, actions, attributes);
}

FATHOM_EXPORT(posix_spawnp, (Word child, const char* name, Word actions, Word attributes,
                             char** arguments, char** environment)) {
    return spawn(next_spawnp, {name, std::getenv("PATH"), arguments, environment}, child, actions,
                 attributes);
}

} // namespace fathom::preload
