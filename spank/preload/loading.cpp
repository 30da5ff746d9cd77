// Hears of each object when the loader has relocated it, and before its constructors run.
//
// Wrapping dlopen would be too late for that, and would change whose search path it uses. But
// glibc's start files, which go into every program and library, begin by calling gprof's
// __gmon_start__ if there is one.
#include "spank/preload/exec.hpp"
#include "spank/preload/scope.hpp"
#include "spank/preload/seccomp.hpp"
#include "spank/preload/slots.hpp"
#include "spank/preload/system.hpp"
#include "spank/preload/wrapper.hpp"

#include <bitset>
#include <cstring>

namespace fathom::preload {
namespace {

struct Census {
    unsigned long long ever_loaded = 0;
    std::size_t loaded = 0;
};

constinit Census seen;
bool stays_out = false;
void* next_preload = nullptr;
void* next_gmon_start = nullptr;

// Memcheck takes a change of stacks for errors of the program's.
bool is_valgrind(const Object& object) {
    return std::strstr(object.path(), "/vgpreload_") != nullptr;
}

unsigned long long ever_loaded() {
    unsigned long long count = 0;
    any_loaded([&](const dl_phdr_info& info) {
        count = info.dlpi_adds;
        return true;
    });
    return count;
}

std::size_t loaded() {
    std::size_t count = 0;
    any_loaded([&](const dl_phdr_info&) {
        ++count;
        return false;
    });
    return count;
}

// New objects are last in the list. Some that were counted may be gone again or in another
// namespace, and then a few old ones are looked at once more.
void redirect_new_objects() {
    const Census now{ever_loaded(), loaded()};
    const std::size_t added = seen.loaded != 0 ? now.ever_loaded - seen.ever_loaded : now.loaded;
    seen = now;
    const auto for_each_new = [&](auto step) {
        std::size_t left = now.loaded;
        any_loaded([&](const dl_phdr_info& info) {
            if (left-- > added) {
                return false;
            }
            if (const Object object(info); object.definition(preload_entry) == nullptr) {
                step(object, left);
            }
            return false;
        });
    };
    std::bitset<512> has_addresses; // objects may share a bit
    for_each_new([](const Object& object, std::size_t) { on_new_object(object); });
    for_each_new([&](const Object& object, std::size_t place) {
        if (note_taken_addresses(object)) {
            has_addresses[place % has_addresses.size()] = true;
        }
    });
    for_each_new([&](const Object& object, std::size_t place) {
        redirect_slots(object, has_addresses[place % has_addresses.size()]);
    });
}

} // namespace

// The last of Fathom's preloads goes first, so that calls pass them in the order of LD_PRELOAD.
extern "C" [[gnu::visibility("default")]] void fathom_redirect_imports() {
    if (!own_object()) {
        survey_startup_objects();
        stays_out = any_object(is_valgrind);
        if (stays_out) {
            on_obstacle(valgrind);
            return;
        }
        bypass_other_wrappers();
        note_inherited_filter();
        on_start();
        next_preload = next_at_startup(preload_entry);
        next_gmon_start = next_at_startup("__gmon_start__");
    } else if (stays_out || ever_loaded() == seen.ever_loaded) {
        return;
    }
    if (next_preload != nullptr) {
        call(next_preload);
    }
    any_object([](const Object&) {
        redirect_new_objects();
        return true;
    });
}

// Within dlopen no other thread can be loading. Constructors at the start run without that lock,
// and a thread that one of them started may have an object half relocated.
extern "C" [[gnu::visibility("default")]] void __gmon_start__() {
    {
        const KeepErrno keep;
        // A library that needs no libc may come before that has set up the environment.
        if (own_object() ? ever_loaded() != seen.ever_loaded &&
                               !is_in_startup_object(__builtin_return_address(0))
                         : environ != nullptr) {
            fathom_redirect_imports();
        }
    }
    if (next_gmon_start != nullptr) {
        call(next_gmon_start);
    }
}

bool has_unseen_objects() {
    return !stays_out && loaded() > seen.loaded;
}

namespace {

[[gnu::constructor]] void without_start_files() {
    if (!own_object()) {
        const KeepErrno keep;
        fathom_redirect_imports();
    }
}

} // namespace
} // namespace fathom::preload
