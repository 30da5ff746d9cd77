// The store's index of job ids, and its outline.
#include "common/store/index.hpp"

#include "common/folders.hpp"
#include "common/record/schema.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace fathom {
namespace {

constexpr mode_t for_admins = 0640;
constexpr mode_t for_everybody = 0644;
constexpr std::string_view outline_ending = ".outline";

// An outline's entries have no ids.
struct IndexEntry {
    std::string segment;
    std::vector<std::uint32_t> job_ids;
    std::vector<std::uint32_t> family_ids;
};
FATHOM_FIELDS(IndexEntry, it.segment, it.job_ids, it.family_ids)

struct Bucket {
    std::vector<IndexEntry> entries;
    bool is_damaged = false; // so it may lack any segment
};

Path bucket_path(const Store& store, std::uint32_t number) {
    return store.ids() / std::to_string(number);
}

Path outline_of(Path bucket) {
    return bucket += outline_ending;
}

Result<Bucket> read_bucket(const Path& path, const Warn& warn = {}) {
    return read_store_file(path).map([&](const std::string& bytes) {
        Bucket bucket;
        if (!bytes.empty()) {
            read_journal(bytes, path, into(bucket.entries), [&](const std::string& message) {
                bucket.is_damaged = true;
                if (warn) {
                    warn(message);
                }
            });
        }
        return bucket;
    });
}

Status write_bucket(const Path& path, std::span<const IndexEntry> entries, mode_t mode) {
    std::string frames;
    for (const IndexEntry& entry : entries) {
        frames += frame(encode(entry));
    }
    return replace_file(path, journal_of(frames), mode);
}

Result<std::set<std::string>> all_segments(const Store& store) {
    return names_in(store.ended()).map([](const std::vector<std::string>& names) {
        return std::set(names.begin(), names.end());
    });
}

Status write_outline(const Store& store, const Path& path) {
    const auto bucket = read_bucket(path);
    auto segments = bucket.and_then([&](const Bucket& read) {
        return read.is_damaged ? all_segments(store) : std::set<std::string>();
    });
    if (!segments) {
        return failure_of(segments);
    }
    for (const IndexEntry& entry : bucket->entries) {
        segments->insert(entry.segment);
    }
    std::vector<IndexEntry> outline;
    for (const std::string& segment : *segments) {
        outline.push_back({segment});
    }
    return write_bucket(outline_of(path), outline, for_everybody).map([&] {
        ::chmod(path.c_str(), for_admins);
    });
}

Status add_to_bucket(const Store& store, const Path& path, const IndexEntry& entry) {
    const auto create = [&](std::string_view bytes) {
        return replace_file(path, bytes, for_admins);
    };
    return append_to_journal(path, frame(encode(entry)), create).and_then([&] {
        const auto outline = read_bucket(outline_of(path));
        const bool is_current =
            outline && !outline->is_damaged &&
            std::ranges::count(outline->entries, entry.segment, &IndexEntry::segment) > 0;
        return is_current ? Status() : write_outline(store, path);
    });
}

} // namespace

std::uint32_t family_of(const JobFacts& job) {
    return job.array_job_id != 0 ? job.array_job_id : job.het_job_id;
}

Result<std::set<std::string>> segments_with(const Store& store, const WantedIds& wanted,
                                            const Warn& warn) {
    std::set<std::uint32_t> numbers;
    for (const std::uint32_t id : wanted.ids) {
        numbers.insert(id / Store::ids_per_bucket);
    }
    const auto is_wanted = [&](std::uint32_t id) { return wanted.ids.contains(id); };
    std::set<std::string> segments;
    for (const std::uint32_t number : numbers) {
        auto bucket = read_bucket(bucket_path(store, number), warn);
        const bool is_outline = !bucket && bucket.error().code == EACCES;
        if (is_outline) {
            bucket = read_bucket(outline_of(bucket_path(store, number)), warn);
        }
        if (!bucket) {
            return failure_of(bucket);
        }
        if (bucket->is_damaged || (is_outline && bucket->entries.empty())) {
            return all_segments(store);
        }
        for (const IndexEntry& entry : bucket->entries) {
            if (is_outline || std::ranges::any_of(entry.job_ids, is_wanted) ||
                (wanted.families && std::ranges::any_of(entry.family_ids, is_wanted))) {
                segments.insert(entry.segment);
            }
        }
    }
    return segments;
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
    for (auto& [number, entry] : buckets) {
        entry.segment = segment;
        if (auto added = add_to_bucket(store, bucket_path(store, number), entry); !added) {
            return added;
        }
    }
    return {};
}

Status prune_index(const Store& store, const Warn& warn) {
    const auto segments = all_segments(store);
    const auto names = segments.and_then([&](const auto&) { return names_in(store.ids()); });
    if (!names) {
        return failure_of(names);
    }
    const auto is_gone = [&](const IndexEntry& entry) {
        return !segments->contains(entry.segment);
    };
    for (const std::string& name : *names) {
        const Path path = store.ids() / name;
        auto bucket = read_bucket(path, warn);
        // Damage has to stay in sight, since it tells readers to look in every segment.
        if (!bucket || bucket->is_damaged || std::erase_if(bucket->entries, is_gone) == 0) {
            continue;
        }
        const mode_t mode = name.ends_with(outline_ending) ? for_everybody : for_admins;
        if (bucket->entries.empty()) {
            ::unlink(path.c_str());
        } else if (auto written = write_bucket(path, bucket->entries, mode); !written) {
            return written;
        }
    }
    return {};
}

Status close_index(const Store& store) {
    return names_in(store.ids()).and_then([&](const std::vector<std::string>& names) {
        Status written;
        for (const std::string& name : names) {
            const Path path = store.ids() / name;
            if (written && !name.ends_with(outline_ending)) {
                written = write_outline(store, path);
            }
        }
        return written;
    });
}

} // namespace fathom
