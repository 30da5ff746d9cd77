// The functions of calls.txt, as a table.
#pragma once

#include <cstdint>

namespace fathom::variance {

enum class Family : std::uint8_t { mpi, shmem, openmp, libc, mutex, reader, writer, spinner };

enum class Role : std::uint8_t {
    communication, // any call that may wait for another rank or thread
    io,
    lock,      // the moment before one is taken
    poll,      // a call that returns at once, and is made in a loop
    barrier,   // of OpenMP, which is never left untimed
    start,     // of MPI or OpenSHMEM
    finish,    // likewise
    region,    // of OpenMP
    tool,      // where LLVM's OpenMP runtime asks for one
    print,     // with a variable number of arguments
    jump,      // out of the calls that the thread is in
    exit,      // without destructors
    isolation, // of libraries in a namespace that the probe is not in
};

// How a function is told the size of its work.
enum class Count : std::uint8_t { none, value, large, reference };

struct Call {
    // A string in place costs the loader nothing.
    char name[48];
    Family family;
    Role role;
    std::uint8_t words;
    Count count;
    std::uint8_t count_argument;
    std::uint8_t factor_argument; // 0 if there is none
};

// A wait that goes unseen passes for computation. Programs take the addresses of libc's functions
// all the time, to no such effect.
inline bool is_missed_if_unseen(const Call* function) {
    return function != nullptr && function->family < Family::libc &&
           function->role != Role::start && function->role != Role::finish;
}

// Null if it is not listed.
const Call* call_named(const char* name);

} // namespace fathom::variance
