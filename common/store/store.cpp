// Where things are in the store, and how they are written.
#include "common/store/store.hpp"

#include "common/access.hpp"
#include "common/folders.hpp"
#include "common/text.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <bit>

namespace fathom {

using std::chrono::days;

Segment Segment::of(const JobFacts& ended) {
    const auto last_day = std::chrono::floor<days>(ended.end.value_or(ended.submit));
    const days span = last_day - std::chrono::floor<days>(ended.submit);
    return {last_day, days(span > days(0) ? std::bit_ceil<std::uint32_t>(span.count()) : 0)};
}

std::optional<Segment> Segment::parse(std::string_view name) {
    const auto parts = split(name, "-+");
    std::array<std::uint16_t, 4> numbers{};
    for (std::size_t index = 0; index < std::min(parts.size(), numbers.size()); ++index) {
        numbers[index] = parse_number<std::uint16_t>(parts[index]).value_or(0);
    }
    const Segment segment{std::chrono::year(numbers[0]) / numbers[1] / numbers[2],
                          days(numbers[3])};
    return segment.name() == name ? std::optional(segment) : std::nullopt;
}

std::string Segment::name() const {
    const std::chrono::year_month_day date(last_day);
    return fmt::format("{:04}-{:02}-{:02}+{}", int{date.year()}, unsigned{date.month()},
                       unsigned{date.day()}, reach.count());
}

std::string Store::open_name(uid_t user, std::uint32_t part) {
    return fmt::format("{}.{}", user, part);
}

Path Store::details_of(const JobRecord& record) const {
    return details() / std::to_string(record.facts.key.job_id / ids_per_bucket) / record.name;
}

Status Store::create() const {
    // Users may pass through to their own files, but not see whose files there are.
    const std::pair<Path, mode_t> folders[] = {
        {incoming(), 0750}, {deferred(), 0750}, {damaged(), 0750},
        {profiles(), 0750}, {comments(), 0750}, {open(), 0751},
        {details(), 0751},  {ended(), 0755},    {ids(), 0755}};
    for (const auto& [folder, mode] : folders) {
        if (auto made = make_folder(folder, mode); !made) {
            return made;
        }
    }
    return {};
}

Status Store::deliver(std::string_view pieces) const {
    // Each try has a new name, which would make a new line in the log of each failure.
    const auto without_name = [&](const Error& error) {
        return Error{fmt::format("cannot write in {}: {}", incoming().native(),
                                 std::generic_category().message(error.code)),
                     error.code};
    };
    return make_folder(incoming(), 0750).and_then([&] {
        const Path path = incoming() / fmt::format("{}-{}", unique_name(), host_name());
        return replace_file(path, pieces, 0640).map_error(without_name);
    });
}

Result<Descriptor> Store::lock() const {
    // Nobody else may open it, or a user could hold it.
    auto file = open_file(top_ / "lock", O_CREAT | O_RDWR, 0600);
    if (file && TEMP_FAILURE_RETRY(::flock(file->get(), LOCK_EX)) != 0) {
        return fail_errno("cannot lock {}", top_.native());
    }
    return file;
}

Status Store::write_for(uid_t reader, const Path& path, std::string_view bytes) const {
    // The lock makes one name enough for all drafts, so a killed writer leaves one at most.
    const Path draft = top_ / ".draft";
    ::unlink(draft.c_str());
    const auto file = open_file(draft, O_CREAT | O_EXCL | O_WRONLY, 0640);
    if (!file) {
        return failure_of(file);
    }
    // Without ACLs the record is kept for admins alone, and sfathom check says so.
    if (auto shared = let_user_read(*file, reader, path);
        !shared && shared.error().code != EOPNOTSUPP && shared.error().code != EINVAL) {
        return shared;
    }
    Status written = write_all(*file, bytes, path);
    if (written && (::fsync(file->get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0)) {
        return fail_errno("cannot write {}", path.native());
    }
    return written;
}

Warn Store::keeping(const Path& file, const Warn& warn) const {
    return [folder = damaged(), file, warn](const std::string& message) {
        struct stat facts {};
        ::stat(file.c_str(), &facts);
        const Path kept = folder / fmt::format("{}.{}", file.filename().native(), facts.st_ino);
        const bool is_kept = ::link(file.c_str(), kept.c_str()) == 0;
        warn(is_kept ? fmt::format("{}; the file is kept as {}", message, kept.native()) : message);
    };
}

Result<std::string> read_store_file(const Path& path) {
    auto bytes = read_file(path, largest_store_file);
    return !bytes && bytes.error().code == ENOENT ? std::string() : std::move(bytes);
}

} // namespace fathom
