// One job as a self-contained HTML page.
#pragma once

#include "tools/sfathom/report/story.hpp"

namespace fathom::report {

std::string page_of(const JobRecord& record, const Story& story);

extern const std::string_view page_style;
extern const std::string_view page_script;

} // namespace fathom::report
