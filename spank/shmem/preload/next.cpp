// Calls into the OpenSHMEM library that stands behind the preload.
#include "spank/shmem/preload/next.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace fathom::shmem {
namespace {

// Every library defines this, and no wrapper does, ours or a profiler's that only times transfers.
constexpr const char* landmark = "shmem_pe_accessible";

// RTLD_NEXT misses a library that came with a module opened privately, as Python opens its own.
void* privately_loaded_library() {
    static std::atomic<void*> library;
    for (const link_map* object = _r_debug.r_map; library == nullptr && object != nullptr;
         object = object->l_next) {
        void* handle = ::dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (handle == nullptr) {
            continue;
        }
        Dl_info owner{};
        if (::dladdr(::dlsym(handle, landmark), &owner) != 0) {
            library = ::dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        }
        ::dlclose(handle);
    }
    return library;
}

} // namespace

void* find_in_library(const char* name) {
    void* address = ::dlsym(RTLD_NEXT, name);
    if (void* library = address == nullptr ? privately_loaded_library() : nullptr) {
        address = ::dlsym(library, name);
    }
    return address;
}

void* hidden_definition(const char* name) {
    void* address = find_in_library(name);
    if (address == nullptr) {
        ::dprintf(STDERR_FILENO, "%s: symbol lookup error: undefined symbol: %s\n",
                  program_invocation_name, name);
        ::_exit(127);
    }
    return address;
}

} // namespace fathom::shmem
