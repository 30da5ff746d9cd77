// Does a preload's heavier work where the program cannot notice it.
#pragma once

namespace fathom::preload {

bool run_on_own_stack(void* data, void (*work)(void*));
void run_with_own_descriptors(void* data, void (*work)(void*));

template <typename Work>
void do_work(void* work) {
    (*static_cast<Work*>(work))();
}

// On a stack of 64 KB, since the program's may be nearly full. Signals wait meanwhile, so that no
// handler runs there or jumps out. It keeps errno and the floating-point flags. False if there is
// no memory for the stack.
template <typename Work>
bool on_own_stack(Work work) {
    return run_on_own_stack(&work, do_work<Work>);
}

// For work that opens files, from within on_own_stack. Even a descriptor that is closed again at
// once changes the number that another thread gets, and might be the target of its dup2. So in a
// process with several threads, the work is done by a further one with a table of its own. It sees
// the caller's thread-local variables, but what it asks the kernel about "this thread" differs.
template <typename Work>
void with_own_descriptors(Work work) {
    run_with_own_descriptors(&work, do_work<Work>);
}

// How often the calling thread has slept in with_own_descriptors.
long sleeps_of_own();

} // namespace fathom::preload
