// Redirects the slots of an object that the loader has relocated.
#pragma once

#include "spank/preload/object.hpp"

namespace fathom::preload {

// For every new object, before any is redirected: notes whose addresses it takes.
void note_taken_addresses(const Object& object);

// Doing it again changes nothing.
void redirect_slots(const Object& object);

} // namespace fathom::preload
