// Where a thread is: in the program, in a wrapped call, or in the probe.
#include "spank/variance/probe/thread_state.hpp"

#include <unwind.h>

namespace fathom::variance {

constinit thread_local ThreadState this_thread{};

// A personality routine. The recorder needs no end to a call, whose time then counts as
// computation.
extern "C" [[gnu::used]] _Unwind_Reason_Code fathom_leave_call(int, _Unwind_Action actions) {
    if ((actions & _UA_CLEANUP_PHASE) != 0) {
        this_thread.move_to(in_program);
    }
    return _URC_CONTINUE_UNWIND;
}

} // namespace fathom::variance
