// Calls into the OpenSHMEM library that stands behind the preload.
#pragma once

#include "spank/preload/object.hpp"

#include <atomic>

namespace fathom::shmem {

// shmem_ctx_t, which every library passes as a pointer.
using Context = void*;

// Open MPI's OpenSHMEM library, which is the only one whose transfers are wrapped. False until it
// is loaded.
const preload::Object& wrapped_library();

// Takes the object for that library if it is the first such.
void consider_as_library(const preload::Object& object);

// A symbol of that library or of what it links; null if there is none.
void* find_in_library(const char* name);

// One that has to be there. Without it, ends the process as the loader would have.
void* required_definition(const char* name);

template <typename Signature>
class Next;

// Looks its function up at the first call, so that loading the preload does no work.
template <typename Result, typename... Arguments>
class Next<Result(Arguments...)> {
public:
    using Function = Result(Arguments...);

    constexpr explicit Next(const char* name) : name_(name) {}

    Result operator()(Arguments... arguments) {
        void* address = address_.load(std::memory_order_relaxed);
        if (address == nullptr) [[unlikely]] {
            address = required_definition(name_);
            address_.store(address, std::memory_order_relaxed);
        }
        return reinterpret_cast<Function*>(address)(arguments...);
    }

    // Null until the first call.
    [[nodiscard]] Function* if_found() const {
        return reinterpret_cast<Function*>(address_.load(std::memory_order_relaxed));
    }

private:
    const char* name_;
    std::atomic<void*> address_ = nullptr;
};

} // namespace fathom::shmem
