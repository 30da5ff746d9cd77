// Reports as JSON.
#include "tools/sfathom/report/json.hpp"

#include "common/record/schema.hpp"
#include "common/record/wording.hpp"
#include "common/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace fathom::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schema_version = 1;

// In ASCII, so that no byte of a name can reach a terminal as a control character.
std::string dump(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

struct Converter {
    Json operator()(Placeholder) const { return nullptr; }
    Json operator()(const std::string& text) const { return text; }
    Json operator()(std::int64_t number) const { return number; }
    Json operator()(double number) const { return std::round(number * 1000) / 1000; }
    Json operator()(Seconds length) const { return length.count(); }
    Json operator()(Timestamp time) const { return time.time_since_epoch().count(); }
    Json operator()(Bytes bytes) const { return bytes.count; }
    Json operator()(const Resources& resources) const { return text_of(resources); }
};

template <typename Plain>
Json to_json(const Plain& plain) {
    if constexpr (HasFields<Plain>) {
        Json object;
        const auto names = split(field_names(plain), ", ");
        auto name = names.begin();
        const auto add = [&](const auto& field) {
            object[std::string(split_once(*name++, '.').second)] = to_json(field);
        };
        std::apply([&](const auto&... field) { (add(field), ...); }, fields_of(plain));
        return object;
    } else if constexpr (std::is_same_v<Plain, Activity>) {
        return name_of(plain);
    } else if constexpr (requires { plain.has_value(); }) {
        return plain ? to_json(*plain) : Json();
    } else if constexpr (requires { plain.time_since_epoch(); }) {
        return plain.time_since_epoch().count();
    } else if constexpr (requires { plain.count(); }) {
        return plain.count();
    } else if constexpr (requires(Plain list) { list.emplace_back(); }) {
        Json list = Json::array();
        for (const auto& item : plain) {
            list.push_back(to_json(item));
        }
        return list;
    } else {
        return plain;
    }
}

} // namespace

std::string json_of_record(const JobRecord& record) {
    return dump({{"schema_version", schema_version}, {"job", to_json(record)}});
}

std::string json_object(std::span<const Column> columns, std::span<const Value> values,
                        const std::vector<std::string>* steps) {
    std::string text = "{";
    for (std::size_t index = 0; index < columns.size(); ++index) {
        text.append(index > 0 ? ",\"" : "\"").append(columns[index].name).append("\":");
        text += dump(std::visit(Converter(), values[index]));
    }
    if (steps != nullptr) {
        text += fmt::format(",\"steps\":[{}]", fmt::join(*steps, ","));
    }
    return text + "}";
}

void print_json_list(std::string_view name, std::span<const std::string> objects) {
    fmt::print("{{\"schema_version\":{},\"{}\":[\n{}\n]}}\n", schema_version, name,
               fmt::join(objects, ",\n"));
}

} // namespace fathom::report
