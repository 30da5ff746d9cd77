// Calls into the OpenSHMEM library that stands behind the preload.
#pragma once

#include <atomic>

namespace fathom::shmem {

// shmem_ctx_t, which every library passes as a pointer.
using Context = void*;

// A symbol of the library or of what it links; null if there is none.
void* find_in_library(const char* name);

// The definition that ours hides. Without one, ends the process as the loader would have.
void* hidden_definition(const char* name);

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
            address = hidden_definition(name_);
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
