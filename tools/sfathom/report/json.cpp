// Reports as JSON.
#include "tools/sfathom/report/json.hpp"

#include "common/json.hpp"
#include "common/record/schema.hpp"
#include "tools/wording/wording.hpp"

#include <fmt/format.h>

namespace fathom::report {

// These are found by their argument's namespace, so they cannot be in an unnamed one.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static std::nullptr_t json_form(Placeholder) {
    return nullptr;
}

static auto json_form(Bytes bytes) {
    return bytes.count;
}

static std::string json_form(const Resources& resources) {
    return text_of(resources);
}
// NOLINTEND(misc-use-anonymous-namespace)

constexpr int schema_version = 1;

std::string json_of_record(const JobRecord& record) {
    std::string text = fmt::format(R"({{"schema_version":{},"job":)", schema_version);
    JsonWriter{text}(record);
    text += '}';
    return text;
}

std::string json_object(std::span<const Column> columns, std::span<const Value> values,
                        const std::vector<std::string>* steps) {
    std::string text;
    const JsonWriter append{text};
    for (std::size_t index = 0; index < columns.size(); ++index) {
        text += index == 0 ? '{' : ',';
        text.append(1, '"').append(columns[index].name).append("\":");
        if (const auto* number = std::get_if<double>(&values[index])) {
            append(std::round(*number * 1000) / 1000);
        } else {
            std::visit(append, values[index]);
        }
    }
    if (steps != nullptr) {
        text += fmt::format(",\"steps\":[{}]", fmt::join(*steps, ","));
    }
    text += '}';
    return text;
}

void print_json_list(std::string_view name, std::size_t count,
                     const std::function<std::string(std::size_t)>& object) {
    fmt::print("{{\"schema_version\":{},\"{}\":[\n", schema_version, name);
    for (std::size_t index = 0; index < count; ++index) {
        fmt::print("{}{}\n", object(index), index + 1 < count ? "," : "");
    }
    fmt::print("]}}\n");
}

} // namespace fathom::report
