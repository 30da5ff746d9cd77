// Values as JSON, and back.
#include "common/json.hpp"

#include "common/characters.hpp"
#include "common/text.hpp"

#include <nlohmann/json.hpp>

namespace fathom {
namespace {

using Json = nlohmann::json;

constexpr std::size_t deepest_nesting = 32;

// Takes the parser's events, and returns false to stop it.
class JsonEvents {
public:
    explicit JsonEvents(const JsonTarget& root) : next_(root) {}

    bool null() { return set(nullptr); }
    bool boolean(bool flag) { return set(flag); }
    bool number_integer(std::int64_t number) { return set(number); }
    bool number_unsigned(std::uint64_t number) { return set(number); }
    bool number_float(double number, const std::string&) { return set(number); }
    bool string(const std::string& text) { return set(std::string_view(text)); }
    static bool binary(const Json::binary_t&) { return false; }

    bool start_object(std::size_t) { return open(&JsonTarget::member); }
    bool start_array(std::size_t) { return open(&JsonTarget::item); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& name) {
        const JsonTarget& object = open_.back();
        next_ = object.value != nullptr ? object.member(object.value, name) : JsonTarget();
        key_ = name;
        return true;
    }

    bool parse_error(std::size_t position, const std::string&, const Json::exception&) {
        bad_byte_ = position;
        return false;
    }

    [[nodiscard]] std::string problem(std::size_t size) const {
        if (!bad_byte_) {
            return fmt::format("has a bad value of {:.40}", Json(key_).dump(-1, ' ', true));
        }
        return *bad_byte_ > size ? "is cut short"
                                 : fmt::format("is damaged at byte {}", *bad_byte_);
    }

private:
    JsonTarget take() {
        const bool is_item = !open_.empty() && open_.back().item != nullptr;
        return is_item ? open_.back().item(open_.back().value) : std::exchange(next_, {});
    }

    bool set(const JsonTarget::Scalar& scalar) {
        const JsonTarget target = take();
        return target.value == nullptr ||
               (target.set != nullptr && target.set(target.value, scalar));
    }

    bool open(auto JsonTarget::*way) {
        const JsonTarget target = take();
        open_.push_back(target);
        return open_.size() <= deepest_nesting &&
               (target.value == nullptr || target.*way != nullptr);
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    JsonTarget next_;
    std::vector<JsonTarget> open_;
    std::string key_;
    std::optional<std::size_t> bad_byte_;
};

struct JsonDocument {
    std::string format;
    unsigned version = 0;
    JsonTarget content;
    bool has_content = false;

    static JsonTarget member(void* value, std::string_view name) {
        auto& document = *static_cast<JsonDocument*>(value);
        if (name == "content") {
            document.has_content = true;
            return document.content;
        }
        if (name == "format") {
            return json_target(document.format);
        }
        return name == "version" ? json_target(document.version) : JsonTarget();
    }
};

template <typename Given, typename Value>
bool take_if(const JsonTarget::Scalar& scalar, Value& value) {
    const auto* given = std::get_if<Given>(&scalar);
    if (given != nullptr) {
        value = static_cast<Value>(*given);
    }
    return given != nullptr;
}

} // namespace

std::vector<std::string> json_keys(std::string_view names) {
    std::vector<std::string> keys;
    for (const std::string_view name : split(names, ", ")) {
        keys.push_back(fmt::format(",\"{}\":", split_once(name, '.').second));
    }
    return keys;
}

void JsonWriter::operator()(double number) const {
    json += Json(number).dump();
}

void JsonWriter::operator()(std::string_view text) const {
    const auto is_special = [](char letter) { return letter == '"' || letter == '\\'; };
    if (plain_length(text) == text.size() && std::ranges::none_of(text, is_special)) {
        json += '"';
        json += text;
        json += '"';
    } else {
        json += Json(text).dump(-1, ' ', true, Json::error_handler_t::replace);
    }
}

bool JsonAssigner::operator()(bool& flag) const {
    return take_if<bool>(scalar, flag);
}

bool JsonAssigner::operator()(double& number) const {
    return take_if<double>(scalar, number) || take_if<std::uint64_t>(scalar, number) ||
           take_if<std::int64_t>(scalar, number);
}

bool JsonAssigner::operator()(std::string& text) const {
    return take_if<std::string_view>(scalar, text);
}

bool JsonAssigner::operator()(Timestamp& time) const {
    Seconds since_epoch{};
    const bool suits = (*this)(since_epoch);
    time = Timestamp(since_epoch);
    return suits;
}

Status JsonFormat::parse(std::string_view json, const JsonTarget& content) const {
    JsonDocument document{.content = content};
    JsonEvents events({.value = &document, .member = JsonDocument::member});
    const bool is_sound = Json::sax_parse(json, &events);
    if (document.format != name) {
        return fail("this is no {} of version {}", name, version);
    }
    if (document.version > version) {
        return fail("this {} has version {}, of a later Fathom; upgrade this host", name,
                    document.version);
    }
    if (!is_sound) {
        return fail("this {} {}", name, events.problem(json.size()));
    }
    if (document.version != version || !document.has_content) {
        return fail("this is no {} of version {}", name, version);
    }
    return {};
}

} // namespace fathom
