// The objects that the program started with. They are the head of the global scope, in their order,
// and stay for good, which is all that a preload can know about scopes.
#pragma once

#include "spank/preload/object.hpp"

#include <string_view>

namespace fathom::preload {

// Through this name Fathom's preloads know and call each other.
inline constexpr const char* preload_entry = "fathom_redirect_imports";

// Notes them. It comes before all else, and before any library is opened.
void survey_startup_objects();

bool is_in_startup_object(const void* address);

const Object& program_object();
const Object& own_object();
const Object& libc_object();

// The folder of this preload's file.
std::string_view own_folder();

// Whether the address is in this preload, or in one of Fathom's that stands before it.
bool is_in_preload_ahead(const void* address);
bool is_first_preload();

// The first definition after this preload; null if there is none.
void* next_at_startup(const char* name);

// What the loader will bind the object's lazy slot to, whenever that is; null unless it is certain.
void* certain_definition(const Object& caller, const Import& import);

// Null unless exactly one loaded object has a definition.
void* only_definition(const Reference& reference);

} // namespace fathom::preload
