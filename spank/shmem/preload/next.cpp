// Calls into the OpenSHMEM library that stands behind the preload.
#include "spank/shmem/preload/next.hpp"

#include "spank/preload/scope.hpp"
#include "spank/preload/system.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

// Older libcs keep some functions in libraries that only some programs load, as Open MPI's do.
#pragma weak dlopen

namespace fathom::shmem {
namespace {

constinit preload::Object open_mpi_library;
constinit std::atomic<bool> is_pinned = false;

bool is_open_mpi(const preload::Object& object) {
    return object.definition("oshmem_shmem_init") != nullptr;
}

// Wrappers keep what they have found, so the library has to stay even if the program closes it.
void pin() {
    if (!is_pinned.exchange(true) && &dlopen != nullptr &&
        !preload::is_in_startup_object(open_mpi_library.segments().data())) {
        const preload::KeepErrno keep;
        ::dlopen(open_mpi_library.path(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

} // namespace

const preload::Object& wrapped_library() {
    return open_mpi_library;
}

void consider_as_library(const preload::Object& object) {
    if (!is_pinned && (open_mpi_library || is_open_mpi(object))) {
        // It may have been closed since.
        open_mpi_library = preload::first_object(is_open_mpi);
    }
}

void* find_in_library(const char* name) {
    pin();
    void* found = open_mpi_library.definition(name);
    const auto defines = [&](const preload::Object& object) {
        found = object != preload::program_object() ? object.definition(name) : nullptr;
        return found != nullptr;
    };
    return found != nullptr || preload::any_object(defines) ? found : nullptr;
}

void* required_definition(const char* name) {
    void* address = find_in_library(name);
    if (address == nullptr) {
        ::dprintf(STDERR_FILENO, "%s: symbol lookup error: undefined symbol: %s\n",
                  program_invocation_name, name);
        ::_exit(127);
    }
    return address;
}

} // namespace fathom::shmem
