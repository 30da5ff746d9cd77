// A variance report in words, for the screen, the page and the job's own output.
#pragma once

#include "common/record/digest.hpp"

namespace fathom {

std::string_view name_of(Activity activity);

// "40 ms", "2.5 s", "3 min 20 s", "2 h 5 min" or "3 d 4 h".
std::string format_span(RealSeconds length);

// "1 rank", "2 ranks"
std::string counted(std::uint64_t count, std::string_view noun);

// "Step 0 (lmp), 64 ranks"
std::string step_title(const StepRecord& step);

// "12.3% of the time was lost, mainly to cpu-contention on rank 17 (node2)."
std::string verdict_of(const VarianceReport& report);

// A few lines for the end of a batch job's standard error, safe for a terminal.
std::string summary_of(const JobRecord& record);

} // namespace fathom
