// Keeps a preload from making system calls once the program has set a seccomp filter, which might
// kill it for any that it would not make itself. A filter from before exec is taken to allow them.
#pragma once

#include "spank/preload/aside.hpp"
#include "spank/preload/wrapper.hpp"

namespace fathom::preload {

// While the program starts.
void note_inherited_filter();

// For the functions through which a program, or libseccomp, sets a filter.
Wrapper seccomp_wrapper_for(const char* name);

// If this is true, there is no such filter, and a thread that is about to set one waits for the
// permit's end.
class Permit {
public:
    Permit();
    Permit(const Permit&) = delete;
    Permit& operator=(const Permit&) = delete;
    ~Permit();

    explicit operator bool() const { return is_granted_; }

private:
    bool is_granted_;
};

// For the holder of a permit: asks the kernel about a filter that was set past the wrappers.
bool has_unseen_filter();

// on_own_stack, unless there is a filter.
template <typename Work>
void if_unfiltered(Work work) {
    if (const Permit permit; permit && !has_unseen_filter()) {
        on_own_stack(work);
    }
}

// Each preload defines these.

// The last chance for system calls, in the thread that is about to set a filter. That may also take
// the processor's clock from the thread.
void before_filter();

// A filter has been found in force, so this must make no system call.
void on_unseen_filter();

} // namespace fathom::preload
