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

// A long listing has millions of values, so only text that needs escaping goes through the library.
struct Appender {
    std::string& json;

    void operator()(Placeholder) const { json += "null"; }
    void operator()(std::int64_t number) const { json += fmt::format_int(number).c_str(); }
    void operator()(double number) const { json += dump(std::round(number * 1000) / 1000); }
    void operator()(Seconds length) const { (*this)(length.count()); }
    void operator()(Timestamp time) const { (*this)(time.time_since_epoch()); }
    void operator()(Bytes bytes) const { (*this)(static_cast<std::int64_t>(bytes.count)); }
    void operator()(const Resources& resources) const { (*this)(text_of(resources)); }
    void operator()(const std::string& text) const {
        const auto is_plain = [](char byte) {
            return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        };
        json += std::ranges::all_of(text, is_plain) ? '"' + text + '"' : dump(text);
    }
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
        std::visit(Appender{text}, values[index]);
    }
    if (steps != nullptr) {
        text += fmt::format(",\"steps\":[{}]", fmt::join(*steps, ","));
    }
    return text + "}";
}

void print_json_list(std::string_view name, std::span<const std::string> objects) {
    fmt::print("{{\"schema_version\":{},\"{}\":[\n", schema_version, name);
    for (const std::string& object : objects) {
        fmt::print("{}{}\n", object, &object == &objects.back() ? "" : ",");
    }
    fmt::print("]}}\n");
}

} // namespace fathom::report
