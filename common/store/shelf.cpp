// The store's files of records.
#include "common/store/shelf.hpp"

#include "common/folders.hpp"
#include "common/record/schema.hpp"

#include <unistd.h>

#include <algorithm>
#include <unordered_map>

namespace fathom {

namespace {

// Lets a reader choose records without decoding them.
struct Entry {
    std::string_view name;
    std::uint32_t job_id = 0;
    std::uint32_t family_id = 0;
    std::string_view record; // empty: struck off
};
FATHOM_FIELDS(Entry, it.name, it.job_id, it.family_id, it.record)

std::string entry_frame(const JobRecord& record, std::string_view encoded) {
    return frame(
        encode(Entry{record.name, record.facts.key.job_id, family_of(record.facts), encoded}));
}

std::string entry_frames(std::span<const JobRecord> records) {
    std::string frames;
    for (const JobRecord& record : records) {
        frames += entry_frame(record, encode(record));
    }
    return frames;
}

Status append_to_shelf(const Store& store, const std::string& segment, uid_t user,
                       std::string_view frames) {
    const Path path = store.ended() / segment / std::to_string(user);
    return append_to_journal(path, frames, [&](std::string_view bytes) {
        return make_folder(path.parent_path(), 0751).and_then([&] {
            return store.write_for(user, path, bytes);
        });
    });
}

} // namespace

Status read_shelf(const Path& file, const WantedIds* wanted, const RecordTaker& take,
                  const Warn& warn) {
    auto bytes = read_file(file, largest_store_file);
    // Over NFS, a file that the merger replaces vanishes under its readers.
    if (!bytes && bytes.error().code == ESTALE) {
        bytes = read_file(file, largest_store_file);
    }
    if (!bytes) {
        return bytes.error().code == ENOENT ? Status() : failure_of(bytes);
    }
    std::vector<Entry> entries;
    read_journal(*bytes, file, into(entries), warn);
    if (wanted != nullptr) {
        std::erase_if(entries, [&](const Entry& entry) {
            return !wanted->ids.contains(entry.job_id) &&
                   !(wanted->families && wanted->ids.contains(entry.family_id));
        });
    }
    std::unordered_map<std::string_view, const Entry*> latest;
    for (const Entry& entry : entries) {
        latest[entry.name] = &entry;
    }
    for (const Entry& entry : entries) {
        if (latest[entry.name] != &entry || entry.record.empty()) {
            continue;
        }
        if (auto record = decode<JobRecord>(entry.record)) {
            take(std::move(*record));
        } else {
            warn(fmt::format("{}: skipped the damaged record of job {}", file.native(),
                             entry.job_id));
        }
    }
    return {};
}

Status replace_shelf(const Store& store, const Path& file, uid_t user,
                     std::span<const JobRecord> records) {
    if (!records.empty()) {
        return store.write_for(user, file, journal_of(entry_frames(records)));
    }
    if (::unlink(file.c_str()) != 0 && errno != ENOENT) {
        return fail_errno("cannot remove {}", file.native());
    }
    return {};
}

Status shelve_ended(const Store& store, std::span<const JobRecord> records) {
    const JobFacts& first = records.front().facts;
    const std::string segment = Segment::of(first).name();
    // The index goes first: an entry too many costs a look, but one too few would hide a record.
    return add_to_index(store, segment, records).and_then([&] {
        return append_to_shelf(store, segment, first.key.uid, entry_frames(records));
    });
}

Status strike_off(const Store& store, const std::string& segment, const JobRecord& record) {
    return append_to_shelf(store, segment, record.facts.key.uid, entry_frame(record, {}));
}

} // namespace fathom
