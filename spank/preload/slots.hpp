// Redirects the slots of an object that the loader has relocated.
#pragma once

#include "spank/preload/object.hpp"

namespace fathom::preload {

// For every new object, before any is redirected: notes whose addresses it takes. Returns whether
// it has any slot to redirect outside its PLT, which is where most of a large library's are.
bool note_taken_addresses(const Object& object);

// Has the preload's own calls go straight to libc. What stands before it may count them, take a
// lock, or, like ThreadSanitizer, see races on a stack that threads share.
void bypass_other_wrappers();

// Doing it again changes nothing.
void redirect_slots(const Object& object, bool also_outside_plt);

} // namespace fathom::preload
