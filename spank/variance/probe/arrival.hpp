// The step that the probe finds itself in.
#pragma once

namespace fathom::variance {

// Null outside a profiled step.
const char* step_folder();

} // namespace fathom::variance
