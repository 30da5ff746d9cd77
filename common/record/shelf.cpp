// The store's files of records, their index, and their details.
#include "common/record/shelf.hpp"

#include "common/record/folders.hpp"
#include "common/record/schema.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <unordered_map>

namespace fathom {

FATHOM_FIELDS(StepDetails, it.step_id, it.regions, it.heat_maps)

namespace {

// Lets a reader choose records without decoding them.
struct Entry {
    std::string_view name;
    std::uint32_t job_id = 0;
    std::uint32_t family_id = 0;
    std::string_view record; // empty: struck off
};
FATHOM_FIELDS(Entry, it.name, it.job_id, it.family_id, it.record)

// Every user reads the index, so it does not say whose jobs these are.
struct IndexEntry {
    std::string segment;
    std::vector<std::uint32_t> job_ids;
    std::vector<std::uint32_t> family_ids;
};
FATHOM_FIELDS(IndexEntry, it.segment, it.job_ids, it.family_ids)

std::uint32_t family_of(const JobFacts& job) {
    return job.array_job_id != 0 ? job.array_job_id : job.het_job_id;
}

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

// `create` writes the whole file, if there is none yet.
Status append(const Path& path, std::string_view frames,
              const std::function<Status(std::string_view)>& create) {
    const auto file = open_file(path, O_RDWR);
    if (!file) {
        return file.error().code == ENOENT ? create(journal_of(frames)) : failure_of(file);
    }
    return append_to_journal(*file, frames, path);
}

Status append_to_shelf(const Store& store, const std::string& segment, uid_t user,
                       std::string_view frames) {
    const Path path = store.ended() / segment / std::to_string(user);
    return append(path, frames, [&](std::string_view bytes) {
        return make_folder(path.parent_path(), 0751).and_then([&] {
            return store.write_for(user, path, bytes);
        });
    });
}

Status add_to_index(const Store& store, const std::string& segment,
                    std::span<const JobRecord> records) {
    std::map<std::uint32_t, IndexEntry> buckets;
    std::set<std::uint32_t> families;
    for (const JobRecord& record : records) {
        const std::uint32_t id = record.facts.key.job_id;
        buckets[id / Store::ids_per_bucket].job_ids.push_back(id);
        if (const auto family = family_of(record.facts); family && families.insert(family).second) {
            buckets[family / Store::ids_per_bucket].family_ids.push_back(family);
        }
    }
    for (auto& [bucket, entry] : buckets) {
        entry.segment = segment;
        const Path path = store.ids() / std::to_string(bucket);
        auto added = append(path, frame(encode(entry)), [&](std::string_view bytes) {
            return replace_file(path, bytes, 0644);
        });
        if (!added) {
            return added;
        }
    }
    return {};
}

Result<std::vector<IndexEntry>> read_index(const Path& path, const Warn& warn) {
    return read_store_file(path).map([&](const std::string& bytes) {
        std::vector<IndexEntry> entries;
        if (!bytes.empty()) {
            read_journal(bytes, path, into(entries), warn);
        }
        return entries;
    });
}

Result<std::set<std::string>> all_segments(const Store& store) {
    return names_in(store.ended()).map([](const std::vector<std::string>& names) {
        return std::set(names.begin(), names.end());
    });
}

} // namespace

Status read_shelf(const Path& file, const WantedIds* wanted, const RecordTaker& take,
                  const Warn& warn) {
    const auto bytes = read_file(file, largest_store_file);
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

Result<std::set<std::string>> segments_with(const Store& store, const WantedIds& wanted,
                                            const Warn& warn) {
    std::set<std::uint32_t> buckets;
    for (const std::uint32_t id : wanted.ids) {
        buckets.insert(id / Store::ids_per_bucket);
    }
    const auto is_wanted = [&](std::uint32_t id) { return wanted.ids.contains(id); };
    std::set<std::string> segments;
    bool damaged = false;
    for (const std::uint32_t bucket : buckets) {
        const auto entries =
            read_index(store.ids() / std::to_string(bucket), [&](const std::string& message) {
                damaged = true;
                warn(message);
            });
        if (!entries) {
            return failure_of(entries);
        }
        for (const IndexEntry& entry : *entries) {
            if (std::ranges::any_of(entry.job_ids, is_wanted) ||
                (wanted.families && std::ranges::any_of(entry.family_ids, is_wanted))) {
                segments.insert(entry.segment);
            }
        }
    }
    return damaged ? all_segments(store) : segments;
}

Status prune_index(const Store& store, const Warn& warn) {
    const auto segments = all_segments(store);
    const auto buckets = names_in(store.ids());
    if (!segments || !buckets) {
        return segments ? failure_of(buckets) : failure_of(segments);
    }
    for (const std::string& bucket : *buckets) {
        const Path path = store.ids() / bucket;
        bool damaged = false;
        auto entries = read_index(path, [&](const std::string& message) {
            damaged = true;
            warn(message);
        });
        const auto is_gone = [&](const IndexEntry& entry) {
            return !segments->contains(entry.segment);
        };
        // Damage has to stay in sight, since it tells readers to look in every segment.
        if (!entries || damaged || std::erase_if(*entries, is_gone) == 0) {
            continue;
        }
        std::string frames;
        for (const IndexEntry& entry : *entries) {
            frames += frame(encode(entry));
        }
        if (frames.empty()) {
            ::unlink(path.c_str());
        } else if (auto written = replace_file(path, journal_of(frames), 0644); !written) {
            return written;
        }
    }
    return {};
}

Result<std::vector<StepDetails>> read_details(const Store& store, const JobRecord& record,
                                              const Warn& warn) {
    const Path path = store.details_of(record);
    return read_store_file(path).map([&](const std::string& bytes) {
        std::vector<StepDetails> steps;
        read_frames(bytes, path, into(steps), warn);
        return steps;
    });
}

Status write_details(const Store& store, const JobRecord& record,
                     std::span<const StepDetails> steps) {
    std::string frames;
    for (const StepDetails& step : steps) {
        frames += frame(encode(step));
    }
    const Path path = store.details_of(record);
    return make_folder(path.parent_path(), 0751).and_then([&] {
        return store.write_for(record.facts.key.uid, path, frames);
    });
}

} // namespace fathom
