#include "select/text/lines.hpp"

#include "common/escape.hpp"
#include "common/text.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

namespace fathom::select {
namespace {

constexpr unsigned block_size = 1U << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

} // namespace

void Lines::Close::operator()(gzFile_s* file) const {
    gzclose(file);
}

Result<Lines> Lines::open(const Path& path) {
    Lines lines;
    lines.path_ = path;
    lines.file_.reset(path == "-" ? gzdopen(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r")
                                  : gzopen(path.c_str(), "re"));
    if (!lines.file_) {
        return fail_errno("cannot open {}", path.native());
    }
    lines.refill();
    if (lines.buffer_.find('\0') != std::string::npos) {
        return fail("{} is not UTF-8 text, plain or gzipped", path.native());
    }
    if (lines.buffer_.empty() && lines.status_) {
        return fail("{} is empty", path.native());
    }
    // Spreadsheets on a Mac end lines with a lone carriage return.
    if (lines.buffer_.find('\n') == std::string::npos &&
        lines.buffer_.find('\r') != std::string::npos) {
        lines.line_end_ = '\r';
    }
    lines.position_ = lines.buffer_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    return lines;
}

Failure Lines::blame(std::string_view cause) const {
    return fail("{}:{}: {}", path_.native(), number_, cause);
}

bool Lines::refill() {
    buffer_.erase(0, std::exchange(position_, 0));
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + block_size);
    const int count = gzread(file_.get(), buffer_.data() + kept, block_size);
    const auto added = static_cast<std::size_t>(std::max(count, 0));
    buffer_.resize(kept + added);
    bytes_ += added;

    // A file that was cut short reads like one that ends, and only gzerror tells them apart.
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (code == Z_ERRNO) {
        status_ = fail_errno("cannot read {}", path_.native());
    } else if (code != Z_OK) {
        status_ = fail("{} is damaged or cut short: gzip cannot unpack it", path_.native());
    } else if (bytes_ > most_bytes || number_ > most_lines) {
        status_ = fail("{} is past the limit of {} GiB or {} lines: split it by date",
                       path_.native(), most_bytes >> 30, most_lines);
    }
    return status_ && added > 0;
}

std::optional<std::string_view> Lines::next_physical() {
    ++number_;
    std::size_t end = buffer_.find(line_end_, position_);
    while (end == std::string::npos && buffer_.size() - position_ <= longest_line && refill()) {
        end = buffer_.find(line_end_);
    }
    const auto line = std::string_view(buffer_).substr(position_, end - position_);
    if (line.size() > longest_line) {
        status_ = blame(fmt::format("the line is past the limit of {} bytes", longest_line));
    }
    if (!status_ || position_ == buffer_.size()) {
        return std::nullopt;
    }
    position_ = std::min(position_ + line.size() + 1, buffer_.size());
    return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

std::optional<std::string_view> Lines::next() {
    auto line = next_physical();
    while (line && trim(*line).empty()) {
        line = next_physical();
    }
    return line;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 40;
    return fmt::format("'{}{}'", escape_terminal(text.substr(0, longest)),
                       text.size() > longest ? "..." : "");
}

} // namespace fathom::select
