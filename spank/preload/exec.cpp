// Leaves Fathom's libraries out of LD_PRELOAD for a program that could not load them, since the
// loader would say so on the program's standard error: one in another root, or a 32-bit one.
#include "spank/preload/exec.hpp"

#include "spank/preload/aside.hpp"
#include "spank/preload/launch.hpp"
#include "spank/preload/scope.hpp"
#include "spank/preload/seccomp.hpp"

#include <alloca.h>

#include <algorithm>
#include <cstdarg>
#include <cstdlib>
#include <string_view>

namespace fathom::preload {
namespace {

constexpr std::string_view preload_prefix = "LD_PRELOAD=";

// libc's own, to which execl and its kin come down without passing any slot.
void* libc_execve = nullptr;
void* libc_execvpe = nullptr;

// The thread's changed environment. After vfork and exec it is left to the parent.
constinit thread_local std::span<char> copy;

void drop_copy() {
    if (const auto old = std::exchange(copy, {}); !old.empty()) {
        if (const Permit permit; permit) {
            unmap_memory(old.data(), old.size());
        }
    }
}

// Python's ctypes runs ldconfig, which is static, and ldd tries the loader of 32-bit programs.
// Neither is why a step has no profile.
bool only_looks_up_libraries(const Launch& launch) {
    const std::string_view name = file_name_of(launch.program);
    const auto has = [&](const char* option) { return lists(launch.arguments, "--", option); };
    return name == "ldconfig" || name == "ldconfig.real" ||
           (name.starts_with("ld-linux") && (has("--version") || has("--verify")));
}

bool is_library_out_of_reach() {
    return ::access(own_object().path(), R_OK) != 0;
}

bool has_to_stay_out(const Launch& launch) {
    const Obstacle* obstacle = nullptr;
    with_own_descriptors([&] {
        obstacle = is_library_out_of_reach() ? &container : obstacle_of(launch, own_folder());
        if (obstacle != nullptr && !only_looks_up_libraries(launch)) {
            on_obstacle(*obstacle, launch.program);
        }
    });
    return !keeps_preload(obstacle);
}

std::span<char* const> variables_of(char* const* environment) {
    std::size_t count = 0;
    while (environment != nullptr && environment[count] != nullptr) {
        ++count;
    }
    return {environment, count};
}

bool is_preload_setting(const char* variable) {
    return std::string_view(variable).starts_with(preload_prefix);
}

// Copies the setting without the libraries that lie in this preload's folder. It may be copied onto
// itself. Returns the end of the copy.
char* copy_without_fathom(const char* setting, char* target) {
    const auto append = [&](const char* text, std::size_t length) {
        target = static_cast<char*>(std::memmove(target, text, length)) + length;
    };
    append(setting, preload_prefix.size());
    for (const char* entry = setting + preload_prefix.size(); *entry != '\0';) {
        std::size_t length = std::strcspn(entry, ": ");
        length += entry[length] != '\0' ? 1 : 0;
        if (std::strncmp(entry, own_object().path(), own_folder().size() + 1) != 0) {
            append(entry, length);
        }
        entry += length;
    }
    append("", 1);
    return target;
}

char* const* without_fathom(char* const* environment) {
    const auto variables = variables_of(environment);
    const std::size_t table_size = (variables.size() + 1) * sizeof(char*);
    std::size_t size = table_size;
    for (const char* variable : variables) {
        size += is_preload_setting(variable) ? std::strlen(variable) + 1 : 0;
    }
    drop_copy();
    auto* memory = static_cast<char*>(map_memory(size));
    if (memory == nullptr) {
        return environment;
    }
    copy = {memory, size};
    auto** changed = reinterpret_cast<char**>(memory);
    char* text = memory + table_size;
    std::ranges::transform(variables, changed, [&](char* variable) {
        return is_preload_setting(variable)
                   ? std::exchange(text, copy_without_fathom(variable, text))
                   : variable;
    });
    return changed;
}

// The environment for the launch. With a descriptor, its program is that file or lies below it.
[[gnu::noinline]] char* const* environment_for(Launch launch, int descriptor = AT_FDCWD) {
    char* const* environment = launch.environment;
    if_unfiltered([&] {
        PathBuffer path;
        if (launch.program != nullptr && descriptor != AT_FDCWD && *launch.program != '/') {
            std::snprintf(path.data(), path.size(), "/proc/self/fd/%d%s%s", descriptor,
                          *launch.program != '\0' ? "/" : "", launch.program);
            launch.program = path.data();
        }
        if (launch.program != nullptr && has_to_stay_out(launch)) {
            environment = without_fathom(environment);
        }
    });
    return environment;
}

Word finished(Word result) {
    drop_copy();
    return result;
}

const char* search_path(bool searches) {
    return searches ? std::getenv("PATH") : nullptr;
}

template <bool searches>
Word execute(void* next, const char* program, char** arguments, char** environment) {
    return finished(
        call(next, program, arguments,
             environment_for({program, search_path(searches), arguments, environment})));
}

template <bool searches>
Word wrap_execve(Bound bound, const char* program, char** arguments, char** environment) {
    return execute<searches>(bound.next(), program, arguments, environment);
}

template <bool searches>
Word wrap_execv(const char* program, char** arguments) {
    return execute<searches>(searches ? libc_execvpe : libc_execve, program, arguments, environ);
}

// Like libc, it keeps the arguments on the stack.
template <bool searches, bool has_environment>
Word wrap_execl(const char* program, char* first, ...) {
    std::va_list rest;
    va_start(rest, first);
    std::size_t count = 0;
    for (const char* word = first; word != nullptr; word = va_arg(rest, char*)) {
        ++count;
    }
    char** environment = has_environment ? va_arg(rest, char**) : environ;
    va_end(rest);
    auto** arguments = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
    arguments[0] = first;
    va_start(rest, first);
    for (std::size_t index = 1; index <= count; ++index) {
        arguments[index] = va_arg(rest, char*);
    }
    va_end(rest);
    return execute<searches>(searches ? libc_execvpe : libc_execve, program, arguments,
                             environment);
}

Word wrap_fexecve(Bound bound, int file, char** arguments, char** environment) {
    return finished(call(bound.next(), file, arguments,
                         environment_for({"", nullptr, arguments, environment}, file)));
}

Word wrap_execveat(Bound bound, int folder, const char* program, char** arguments,
                   char** environment, int flags) {
    return finished(call(bound.next(), folder, program, arguments,
                         environment_for({program, nullptr, arguments, environment}, folder),
                         flags));
}

template <bool searches>
Word wrap_spawn(Bound bound, Word child, const char* program, Word actions, Word attributes,
                char** arguments, char** environment) {
    return finished(
        call(bound.next(), child, program, actions, attributes, arguments,
             environment_for({program, search_path(searches), arguments, environment})));
}

void leave_own_environment() {
    for (char* variable : variables_of(environ)) {
        if (is_preload_setting(variable) && std::strstr(variable, own_object().path())) {
            copy_without_fathom(variable, variable);
        }
    }
}

// system and popen give the shell the process's own environment, so that is what has to change.
Word wrap_shell(Bound bound, Word command, Word mode) {
    if_unfiltered([] {
        if (has_to_stay_out({"/bin/sh", nullptr, nullptr, environ})) {
            leave_own_environment();
        }
    });
    return call(bound.next(), command, mode);
}

} // namespace

// A sandbox changes its root first, and sets its filter last.
void prepare_exec_for_filter() {
    if_unfiltered([] {
        if (is_library_out_of_reach()) {
            leave_own_environment();
        }
    });
}

Wrapper exec_wrapper_for(const char* name) {
    const auto any = [&](const char* wanted, auto function) {
        return std::strcmp(name, wanted) == 0 && is_first_preload()
                   ? Wrapper{.function = reinterpret_cast<void*>(function), .is_for_libc = true}
                   : Wrapper{};
    };
    const auto of_libc = [&](const char* wanted, auto function) {
        libc_execve = libc_object().definition("execve");
        libc_execvpe = libc_object().definition("execvpe");
        Wrapper wrapper = libc_execvpe != nullptr ? any(wanted, function) : Wrapper{};
        wrapper.library = &libc_object();
        return wrapper;
    };
    switch (hash_of(name)) {
#define FATHOM_CASE(kind, wanted, ...)                                                             \
    case hash_of(#wanted):                                                                         \
        return kind(#wanted, __VA_ARGS__)
        FATHOM_CASE(any, execve, wrap_execve<false>);
        FATHOM_CASE(any, execvpe, wrap_execve<true>);
        FATHOM_CASE(any, fexecve, wrap_fexecve);
        FATHOM_CASE(any, execveat, wrap_execveat);
        FATHOM_CASE(any, posix_spawn, wrap_spawn<false>);
        FATHOM_CASE(any, posix_spawnp, wrap_spawn<true>);
        FATHOM_CASE(any, system, wrap_shell);
        FATHOM_CASE(any, popen, wrap_shell);
        FATHOM_CASE(of_libc, execv, wrap_execv<false>);
        FATHOM_CASE(of_libc, execvp, wrap_execv<true>);
        FATHOM_CASE(of_libc, execl, wrap_execl<false, false>);
        FATHOM_CASE(of_libc, execle, wrap_execl<false, true>);
        FATHOM_CASE(of_libc, execlp, wrap_execl<true, false>);
    default:
        return {};
    }
}

} // namespace fathom::preload
