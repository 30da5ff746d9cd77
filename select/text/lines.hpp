// Reads a text file line by line, gzipped or not, without holding all of it.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace fathom::select {

class Lines {
public:
    static constexpr std::size_t longest_line = std::size_t{1} << 20;
    static constexpr std::size_t most_lines = 100'000'000;
    static constexpr std::size_t most_bytes = std::size_t{16} << 30;

    // "-" is the standard input.
    static Result<Lines> open(const Path& path);

    // The next line that is not blank, valid until the next call. Gives nothing at the end of the
    // file, and after a failure, which status() then tells.
    std::optional<std::string_view> next();
    [[nodiscard]] const Status& status() const { return status_; }

    // Of the line that next() gave last.
    [[nodiscard]] std::size_t number() const { return number_; }
    [[nodiscard]] Failure blame(std::string_view cause) const;

private:
    struct Close {
        void operator()(gzFile_s* file) const;
    };

    std::optional<std::string_view> next_physical();
    bool refill();

    Path path_;
    std::unique_ptr<gzFile_s, Close> file_;
    std::string buffer_;
    char line_end_ = '\n';
    std::size_t position_ = 0;
    std::size_t bytes_ = 0;
    std::size_t number_ = 0;
    Status status_;
};

// A piece of a file, short and harmless enough to stand in a message.
std::string excerpt(std::string_view text);

} // namespace fathom::select
