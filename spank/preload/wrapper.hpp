// How a preload gets between a program and its libraries.
//
// It exports none of the functions that it wraps. So the loader binds every reference as it would
// without Fathom, by scope and version, and dlsym and weak references find what they otherwise
// would. Afterwards, and before any constructor runs, the slots that the loader has filled are
// redirected to wrappers, each of which calls what its slot held. A slot that is passed over means
// calls that nobody watches, and never a call of the wrong function.
#pragma once

#include "spank/preload/binding.hpp"
#include "spank/preload/object.hpp"

namespace fathom::preload {

struct Wrapper {
    // When a program that asks for the function's address gets the wrapper's. It then gets that
    // from every object, but not from dlsym.
    enum class Address {
        if_no_plt, // if it seems only to call the function, from code built with -fno-plt
        if_weak,   // also if it seems only to test that the function is there
        always,
    };

    // It takes a Bound and then the program's arguments. Null if there is no wrapper.
    void* function = nullptr;
    const void* detail = nullptr;
    std::size_t words = 0;

    // If set, the wrapper is for this object's definition alone, and takes no Bound.
    const Object* library = nullptr;

    Address address = Address::if_no_plt;

    // The function goes by its return address, and the wrapper jumps to it. The first call of a
    // lazy slot has to come back, so such a slot is redirected only if its definition is known.
    bool jumps = false;

    // It has the name of one of libc's functions, which a program may also give to one of its own.
    bool is_for_libc = false;

    // It may take a lazy slot to mean the only definition that is loaded, in whatever scope.
    bool takes_only_definition = false;
};

// What to call in place of the definition; null if that has to be called as it is.
void* stand_in(const Wrapper& wrapper, void* definition);

// Whether objects were opened that the preload has not heard of. That happens under musl, and with
// objects that lack glibc's start files or programs built with -pg.
bool has_unseen_objects();

// Each preload defines the rest. They run while the program starts or within dlopen, one at a time.

// First of all.
void on_start();

// Before any of the objects that came with this one is redirected.
void on_new_object(const Object& object);

Wrapper wrapper_for(const char* name);

// Some calls of that function will not reach the wrapper.
void on_unwatched(const Wrapper& wrapper);

} // namespace fathom::preload
