#include "tools/sfathom/metrics/exposition.hpp"

#include "common/escape.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fathom::metrics {
namespace {

std::string sample(std::string_view name, std::string_view suffix, std::string_view labels,
                   double value) {
    return labels.empty() ? fmt::format("fathom_{}{} {}\n", name, suffix, value)
                          : fmt::format("fathom_{}{}{{{}}} {}\n", name, suffix, labels, value);
}

} // namespace

std::string label(std::string_view name, std::string_view value) {
    std::string text = fmt::format("{}=\"", name);
    for (const char character : escape_terminal(value)) {
        text += character == '"' || character == '\\' ? "\\" : "";
        text += character;
    }
    return text + '"';
}

void Histogram::observe(double value) {
    ++counts_[std::ranges::lower_bound(bounds_, value) - bounds_.begin()];
    sum_ += value;
}

std::string& Exposition::family(std::string_view name, std::string_view help,
                                std::string_view type) {
    std::string& text = families_[name];
    if (text.empty()) {
        text = fmt::format("# HELP fathom_{0} {1}\n# TYPE fathom_{0} {2}\n", name, help, type);
    }
    return text;
}

void Exposition::add(std::string_view name, std::string_view help, double value,
                     std::string_view labels) {
    family(name, help, name.ends_with("_total") ? "counter" : "gauge") +=
        sample(name, "", labels, value);
}

void Exposition::add(std::string_view name, std::string_view help, const Histogram& histogram,
                     std::string_view labels) {
    std::string& text = family(name, help, "histogram");
    double count = 0;
    for (std::size_t bucket = 0; bucket < histogram.counts_.size(); ++bucket) {
        count += static_cast<double>(histogram.counts_[bucket]);
        const std::string bound = bucket < histogram.bounds_.size()
                                      ? fmt::format("{}", histogram.bounds_[bucket])
                                      : "+Inf";
        text += sample(name, "_bucket",
                       fmt::format("{}{}{}", labels, labels.empty() ? "" : ",", label("le", bound)),
                       count);
    }
    text += sample(name, "_sum", labels, histogram.sum_) + sample(name, "_count", labels, count);
}

void Exposition::print() const {
    for (const auto& [name, text] : families_) {
        fmt::print("{}", text);
    }
}

} // namespace fathom::metrics
