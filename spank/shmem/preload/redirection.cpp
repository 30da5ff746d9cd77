// Which of a program's calls go to the preload, and whether any can get past it.
#include "spank/shmem/preload/redirection.hpp"

#include "spank/preload/exec.hpp"
#include "spank/preload/scope.hpp"
#include "spank/preload/seccomp.hpp"
#include "spank/shmem/preload/lifetime_calls.hpp"
#include "spank/shmem/preload/next.hpp"
#include "spank/shmem/preload/static_data.hpp"
#include "spank/shmem/preload/ucx_workers.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <string_view>

namespace fathom::shmem {

// An entry that FATHOM_DEFINE has made.
struct Listed {
    std::int32_t to_name;
    std::int32_t to_function;

    [[nodiscard]] const char* name() const {
        return reinterpret_cast<const char*>(&to_name) + to_name;
    }
    [[nodiscard]] void* function() const {
        return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(&to_function) +
                                       to_function);
    }
};

[[gnu::visibility("hidden")]] extern const Listed first_listed[] asm("__start_fathom_wrappers");
[[gnu::visibility("hidden")]] extern const Listed end_of_listed[] asm("__stop_fathom_wrappers");

namespace {

using preload::Bound;
using preload::call;
using preload::Object;
using preload::Word;
using preload::Wrapper;

constinit std::atomic<bool> has_bypass = false;

std::span<const Listed> listed() {
    return {first_listed, end_of_listed};
}

bool is_bypassing_name(std::string_view name) {
    return name.starts_with("pshmem_") || (name.starts_with("shmem_") && name.ends_with('_'));
}

// A transfer that passed the preload by would escape its quiet, so here a pointer to a function
// always leads to the wrapper.
Wrapper openshmem_wrapper_for(const char* name) {
    Wrapper wrapper{.function = lifetime_wrapper_for(name)};
    if (!wrapped_library()) {
        return wrapper;
    }
    if (wrapper.function == nullptr && std::string_view(name).starts_with("sh")) {
        const auto found = std::ranges::find_if(
            listed(), [&](const Listed& entry) { return std::strcmp(entry.name(), name) == 0; });
        wrapper.function = found != listed().end() ? found->function() : nullptr;
        wrapper.library = &wrapped_library();
    }
    wrapper.address = Wrapper::Address::always;
    wrapper.takes_only_definition = true;
    return wrapper;
}

// Null if dlsym's own answer will do.
[[gnu::noinline]] void* wrapper_in_place_of(Bound dlsym, void* handle, const char* name,
                                            const void* caller) {
    if (is_bypassing_name(name)) {
        has_bypass = true;
    }
    const Wrapper wrapper = openshmem_wrapper_for(name);
    if (wrapper.function == nullptr || handle == RTLD_NEXT) {
        return nullptr;
    }
    // The default scope of a library that was opened later is wider than this preload's.
    void* definition = handle == RTLD_DEFAULT && !preload::is_in_startup_object(caller)
                           ? preload::only_definition({name, preload::hash_of(name), nullptr})
                           : reinterpret_cast<void*>(call(dlsym.next(), handle, name));
    void* found = nullptr;
    preload::any_object([&](const Object&) {
        found = wrapped_library().holds(definition) ? stand_in(wrapper, definition) : nullptr;
        return true;
    });
    return found;
}

Word look_up(Bound dlsym, void* handle, const char* name) {
    void* wrapper = wrapped_library() && name != nullptr
                        ? wrapper_in_place_of(dlsym, handle, name, __builtin_return_address(0))
                        : nullptr;
    return wrapper != nullptr ? reinterpret_cast<Word>(wrapper) : call(dlsym.next(), handle, name);
}

bool may_bypass(const Object& object) {
    bool found = std::ranges::any_of(
        listed(), [&](const Listed& entry) { return object.definition(entry.name()) != nullptr; });
    object.for_each_import(
        [&](const preload::Import& import) { found |= is_bypassing_name(import.name); });
    return found;
}

} // namespace

bool has_bypassing_caller() {
    return has_bypass || preload::has_unseen_objects() ||
           preload::any_object([](const Object& object) {
               return object != wrapped_library() && may_bypass(object);
           });
}

} // namespace fathom::shmem

namespace fathom::preload {

using namespace shmem;

void on_start() {
    keep_forks_private();
}

void on_new_object(const Object& object) {
    consider_as_library(object);
}

Wrapper wrapper_for(const char* name) {
    if (std::strcmp(name, "dlsym") == 0) {
        return {.function = reinterpret_cast<void*>(look_up), .jumps = true};
    }
    void* of_ucx = ucx_wrapper_for(name);
    return of_ucx != nullptr ? Wrapper{.function = of_ucx, .address = Wrapper::Address::always}
                             : openshmem_wrapper_for(name);
}

void on_unwatched(const Wrapper& wrapper) {
    if (wrapper.takes_only_definition) {
        has_bypass = true;
    }
}

// The record already says so if no task started OpenSHMEM.
void on_obstacle(const Obstacle&, const char*) {}

// The transfers that it has taken on have to go on.
void before_filter() {}
void on_unseen_filter() {}

} // namespace fathom::preload
