// Reports as JSON.
#include "tools/sfathom/report/json.hpp"

#include "common/characters.hpp"
#include "common/record/schema.hpp"
#include "common/text.hpp"
#include "tools/wording/wording.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace fathom::report {
namespace {

using Json = nlohmann::json;

constexpr int schema_version = 1;

// In ASCII, so that no byte of a name can reach a terminal as a control character.
std::string dump(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

// A long listing has millions of values, so only text that needs escaping goes through the library.
struct Appender {
    std::string& json;

    void operator()(Placeholder) const { json += "null"; }
    void operator()(bool flag) const { json += flag ? "true" : "false"; }
    void operator()(std::integral auto number) const { json += fmt::format_int(number).c_str(); }
    void operator()(double number) const { json += dump(number); }
    void operator()(Seconds length) const { (*this)(length.count()); }
    void operator()(RealSeconds length) const { (*this)(length.count()); }
    void operator()(Timestamp time) const { (*this)(time.time_since_epoch()); }
    void operator()(Bytes bytes) const { (*this)(bytes.count); }
    void operator()(Activity activity) const { (*this)(std::string(name_of(activity))); }
    void operator()(const Resources& resources) const { (*this)(text_of(resources)); }

    void operator()(const std::string& text) const {
        if (plain_length(text) == text.size() && text.find_first_of("\"\\") == std::string::npos) {
            json.append(1, '"').append(text).append(1, '"');
        } else {
            json += dump(text);
        }
    }

    template <typename Item>
    void operator()(const std::optional<Item>& item) const {
        item ? (*this)(*item) : (*this)(Placeholder());
    }

    template <typename Item>
    void operator()(const std::vector<Item>& items) const {
        json += '[';
        for (const Item& item : items) {
            json += &item == items.data() ? "" : ",";
            (*this)(item);
        }
        json += ']';
    }

    template <HasFields Structure>
    void operator()(const Structure& structure) const {
        static const auto names = split(field_names(structure), ", ");
        auto name = names.begin();
        const auto add = [&](const auto& field) {
            add_key(name == names.begin(), split_once(*name, '.').second);
            ++name;
            (*this)(field);
        };
        std::apply([&](const auto&... field) { (add(field), ...); }, fields_of(structure));
        json += '}';
    }

    void add_key(bool is_first, std::string_view name) const {
        json += is_first ? '{' : ',';
        json += '"';
        json.append(name).append("\":");
    }
};

} // namespace

std::string json_of_record(const JobRecord& record) {
    std::string text = fmt::format(R"({{"schema_version":{},"job":)", schema_version);
    Appender{text}(record);
    text += '}';
    return text;
}

std::string json_object(std::span<const Column> columns, std::span<const Value> values,
                        const std::vector<std::string>* steps) {
    std::string text;
    const Appender append{text};
    for (std::size_t index = 0; index < columns.size(); ++index) {
        append.add_key(index == 0, columns[index].name);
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
