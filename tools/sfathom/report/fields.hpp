// The fields of the table. One list drives -o, --sort, --helpformat and the JSON.
#pragma once

#include "common/error.hpp"
#include "common/record/record.hpp"

#include <span>
#include <variant>

namespace fathom::report {

// A job, or one of its steps.
struct Row {
    const JobRecord& record;
    const StepRecord* step = nullptr;
};

// Text that stands where sacct has no time to print, such as "Unknown". It is null in JSON.
struct Placeholder {
    std::string_view text;
    auto operator<=>(const Placeholder&) const = default;
};

struct Bytes {
    std::uint64_t count = 0;
    auto operator<=>(const Bytes&) const = default;
};

// "cpu=2,mem=4G"
struct Resources {
    std::string list;
    auto operator<=>(const Resources&) const = default;
};

using Value = std::variant<Placeholder, std::string, std::int64_t, double, Seconds, Timestamp,
                           Bytes, Resources>;

struct Field {
    std::string_view name;
    int width; // negative: aligned to the left
    std::string_view help;
    Value (*get)(const Row&);
};

std::span<const Field> fields();

// By its name or the start of it, in any letter case.
Result<const Field*> find_field(std::string_view name);

// `unit` is one of KMGTP, or 0 for the largest that is exact.
std::string text_of(const Value& value, char unit = '\0');

} // namespace fathom::report
