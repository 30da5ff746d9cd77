// Where things are in the store, and how they are written. docs/records.md has the whole picture.
#pragma once

#include "common/record/frames.hpp"
#include "common/record/record.hpp"

#include <compare>

namespace fathom {

// The runs that ended on one day (in UTC) and began at most `reach` days before it. Sorting by
// reach lets a question about one day skip the short runs of all later days.
struct Segment {
    std::chrono::sys_days last_day;
    std::chrono::days reach;

    static Segment of(const JobFacts& ended);
    static std::optional<Segment> parse(std::string_view name);

    [[nodiscard]] std::string name() const;
    [[nodiscard]] Timestamp begin() const { return last_day - reach; }
    [[nodiscard]] Timestamp end() const { return last_day + std::chrono::days(1); }
};

class Store {
public:
    static constexpr std::uint32_t ids_per_bucket = 10'000;

    // A user's open runs are spread over this many files, since each change rewrites one.
    static constexpr std::uint32_t open_parts = 16;
    static std::uint32_t open_part_of(std::uint32_t job_id) { return job_id / 1024 % open_parts; }
    static std::string open_name(uid_t user, std::uint32_t part);

    explicit Store(Path top) : top_(std::move(top)) {}

    [[nodiscard]] const Path& top() const { return top_; }
    [[nodiscard]] Path identity() const { return top_ / "identity"; }
    [[nodiscard]] Path incoming() const { return top_ / "incoming"; }
    [[nodiscard]] Path deferred() const { return top_ / "deferred"; }
    [[nodiscard]] Path damaged() const { return top_ / "damaged"; }
    [[nodiscard]] Path open() const { return top_ / "open"; }
    [[nodiscard]] Path ended() const { return top_ / "ended"; }
    [[nodiscard]] Path ids() const { return top_ / "ids"; }
    [[nodiscard]] Path details() const { return top_ / "details"; }
    [[nodiscard]] Path profiles() const { return top_ / "profiles"; }
    [[nodiscard]] Path comments() const { return top_ / "comments"; }
    [[nodiscard]] Path details_of(const JobRecord& record) const;

    // Makes the folders below the top, which is the admin's to make.
    [[nodiscard]] Status create() const;

    // From any host: leaves a run of pieces for the merger.
    [[nodiscard]] Status deliver(std::string_view pieces) const;

    // Whoever changes anything but `incoming` holds this.
    [[nodiscard]] Result<Descriptor> lock() const;

    // Replaces a file, which only admins and `reader` can then read.
    [[nodiscard]] Status write_for(uid_t reader, const Path& path, std::string_view bytes) const;

    // For reading a file that is then rewritten or removed. A warning also keeps the file in
    // `damaged`, since an admin or a later Fathom may make sense of what was skipped.
    [[nodiscard]] Warn keeping(const Path& file, const Warn& warn) const;

private:
    Path top_;
};

// A missing file is empty.
Result<std::string> read_store_file(const Path& path);

} // namespace fathom
