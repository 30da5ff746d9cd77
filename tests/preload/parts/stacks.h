// Stacks that show how much of them was used.
#pragma once

#include <signal.h>

#pragma GCC visibility push(hidden)

stack_t new_stack(void);

// Frees the stack. The comparison lets the figure grow by what a preload may take.
void note_depth(const char* purpose, stack_t stack);

#pragma GCC visibility pop
