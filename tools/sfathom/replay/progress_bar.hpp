// A bar on the standard error, if that is a terminal. It leaves no trace.
#pragma once

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <string>

namespace fathom::cli {

class ProgressBar {
public:
    explicit ProgressBar(std::string_view label) : label_(label) {}
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { draw(""); }

    void show(double part) const {
        constexpr std::size_t width = 30;
        part = std::clamp(part, 0.0, 1.0);
        draw(fmt::format("{} [{:{}}] {:3.0f}%", label_,
                         std::string(static_cast<std::size_t>(part * width), '#'), width,
                         100 * part));
    }

private:
    void draw(const std::string& line) const noexcept {
        if (is_shown_) {
            std::fprintf(stderr, "\r%s\033[K", line.c_str());
        }
    }

    std::string label_;
    bool is_shown_ = ::isatty(STDERR_FILENO) != 0;
};

} // namespace fathom::cli
