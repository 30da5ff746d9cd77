// The fields of sfathom queue. One list drives -o, --helpformat and the JSON.
#pragma once

#include "select/live/plan_file.hpp"
#include "tools/sfathom/command.hpp"

namespace fathom::queue {

Status print_pending(const cli::Arguments& arguments, const live::Plan& plan);

void print_fields();

} // namespace fathom::queue
