// Times as sacct reads and prints them, in the caller's time zone.
#pragma once

#include "common/error.hpp"
#include "common/time.hpp"

#include <string>
#include <string_view>

namespace fathom::report {

// Any spelling that sacct's -S and -E take. A date without a year is the latest such date.
Result<Timestamp> parse_time(std::string_view text, Timestamp present);

// For removing records: only those spellings that nobody could take in two ways.
Result<Timestamp> parse_cutoff(std::string_view text, Timestamp present);

// As SLURM_TIME_FORMAT asks.
std::string format_time(Timestamp time);

} // namespace fathom::report
