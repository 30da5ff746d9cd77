// Values as JSON, and back. A struct is an object of its FATHOM_FIELDS, a time or a duration is a
// count of its own unit, and an enum is what name_of() says, which must be empty past its last.
#pragma once

#include "common/error.hpp"
#include "common/record/codec.hpp"

#include <fmt/format.h>

#include <variant>

namespace fathom {

// Each of `names` as ,"NAME": from what FATHOM_FIELDS lists.
std::vector<std::string> json_keys(std::string_view names);

template <HasFields Structure>
const std::vector<std::string>& json_keys_of(const Structure& structure) {
    static const std::vector<std::string> keys = json_keys(field_names(structure));
    return keys;
}

// Appends, with no tree in between: a listing has millions of values. It writes ASCII, so that no
// byte of a name can reach a terminal as a control character. Any other type needs a json_form().
struct JsonWriter {
    std::string& json;

    void operator()(std::nullptr_t) const { json += "null"; }
    void operator()(bool flag) const { json += flag ? "true" : "false"; }
    void operator()(double number) const;
    void operator()(std::string_view text) const;
    void operator()(const std::string& text) const { (*this)(std::string_view(text)); }
    void operator()(Timestamp time) const { (*this)(time.time_since_epoch()); }

    template <typename Count, typename Unit>
    void operator()(std::chrono::duration<Count, Unit> length) const {
        (*this)(length.count());
    }

    template <typename Item>
    void operator()(const std::optional<Item>& item) const {
        item ? (*this)(*item) : (*this)(nullptr);
    }

    template <typename Item>
    void operator()(const std::vector<Item>& items) const {
        json += '[';
        for (const Item& item : items) {
            json.append(&item == items.data() ? 0 : 1, ',');
            (*this)(item);
        }
        json += ']';
    }

    template <typename Value>
    void operator()(const Value& value) const {
        if constexpr (std::integral<Value>) {
            const fmt::format_int digits(value);
            json.append(digits.data(), digits.size());
        } else if constexpr (std::is_enum_v<Value>) {
            (*this)(name_of(value));
        } else if constexpr (HasFields<Value>) {
            const std::size_t start = json.size();
            auto key = json_keys_of(value).begin();
            std::apply([&](const auto&... field) { ((json += *key++, (*this)(field)), ...); },
                       fields_of(value));
            json[start] = '{';
            json += '}';
        } else {
            (*this)(json_form(value));
        }
    }
};

// Where the parser puts the next value. One with no `value` takes anything and keeps nothing.
struct JsonTarget {
    using Scalar =
        std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string_view>;

    void* value = nullptr;
    bool (*set)(void* value, const Scalar& scalar) = nullptr;
    JsonTarget (*member)(void* value, std::string_view name) = nullptr;
    JsonTarget (*item)(void* value) = nullptr;
};

// Each says whether the scalar suits the value.
struct JsonAssigner {
    const JsonTarget::Scalar& scalar;

    bool operator()(bool& flag) const;
    bool operator()(double& number) const;
    bool operator()(std::string& text) const;
    bool operator()(Timestamp& time) const;

    template <typename Count, typename Unit>
    bool operator()(std::chrono::duration<Count, Unit>& length) const {
        // Beyond this, sums of times could overflow.
        constexpr Count longest = std::int64_t{1} << 40U;
        Count count{};
        const bool suits = (*this)(count) && count > -longest && count < longest;
        length = std::chrono::duration<Count, Unit>(suits ? count : 0);
        return suits;
    }

    template <typename Item>
    bool operator()(std::optional<Item>& item) const {
        item.reset();
        return std::holds_alternative<std::nullptr_t>(scalar) || (*this)(item.emplace());
    }

    template <std::integral Number>
    bool operator()(Number& number) const {
        const auto take = [&](const auto* given) {
            const bool suits = given != nullptr && std::in_range<Number>(*given);
            number = suits ? static_cast<Number>(*given) : number;
            return suits;
        };
        return take(std::get_if<std::uint64_t>(&scalar)) ||
               take(std::get_if<std::int64_t>(&scalar));
    }

    template <typename Choice>
    requires std::is_enum_v<Choice>
    bool operator()(Choice& choice) const {
        const auto* name = std::get_if<std::string_view>(&scalar);
        for (int index = 0; name != nullptr && !name_of(static_cast<Choice>(index)).empty();
             ++index) {
            choice = static_cast<Choice>(index);
            if (name_of(choice) == *name) {
                return true;
            }
        }
        return false;
    }
};

template <typename Value>
JsonTarget json_target(Value& whole) {
    JsonTarget target{.value = &whole};
    if constexpr (HasFields<Value>) {
        target.member = [](void* value, std::string_view name) {
            Value& structure = *static_cast<Value*>(value);
            auto key = json_keys_of(structure).begin();
            JsonTarget found;
            const auto is_it = [&](auto& field) {
                const std::string_view quoted = *key++;
                const bool matches = quoted.substr(2, quoted.size() - 4) == name;
                found = matches ? json_target(field) : found;
                return matches;
            };
            std::apply([&](auto&... field) { (void)(is_it(field) || ...); }, fields_of(structure));
            return found;
        };
    } else if constexpr (requires { whole.emplace_back(); }) {
        target.item = [](void* value) {
            return json_target(static_cast<Value*>(value)->emplace_back());
        };
    } else {
        target.set = [](void* value, const JsonTarget::Scalar& scalar) {
            return JsonAssigner{scalar}(*static_cast<Value*>(value));
        };
    }
    return target;
}

// A file of Fathom's own: {"format": NAME, "version": N, "content": ...}. A reader skips members
// that it does not know, and one that is missing keeps its default.
struct JsonFormat {
    std::string_view name;
    unsigned version = 0;

    template <typename Content>
    [[nodiscard]] std::string write(const Content& content) const {
        std::string json = fmt::format(R"({{"format":"{}","version":{},"content":)", name, version);
        JsonWriter{json}(content);
        json += "}\n";
        return json;
    }

    template <typename Content>
    [[nodiscard]] Result<Content> read(std::string_view json) const {
        Content content;
        return parse(json, json_target(content)).map([&] { return std::move(content); });
    }

    [[nodiscard]] Status parse(std::string_view json, const JsonTarget& content) const;
};

} // namespace fathom
