// Removes old records from the store.
#include "common/store/prune.hpp"

#include "common/folders.hpp"
#include "common/store/shelf.hpp"
#include "common/text.hpp"

#include <unistd.h>

namespace fathom {
namespace {

struct Pruner {
    const Store& store;
    Timestamp before;
    bool dry_run;
    const Warn& warn;
    std::size_t count = 0;

    void drop(const JobRecord& record) {
        ++count;
        if (record.has_details && !dry_run) {
            const Path details = store.details_of(record);
            ::unlink(details.c_str());
            ::rmdir(details.parent_path().c_str());
        }
    }

    Status prune_shelf(const Path& file, uid_t user, bool all_are_old) {
        const std::size_t count_before = count;
        std::vector<JobRecord> kept;
        const auto take = [&](JobRecord&& record) {
            if (record.facts.end && *record.facts.end < before) {
                drop(record);
            } else {
                kept.push_back(std::move(record));
            }
        };
        return read_shelf(file, nullptr, take,
                          all_are_old || dry_run ? warn : store.keeping(file, warn))
            .and_then([&] {
                const bool changes = !dry_run && (all_are_old || count > count_before);
                return changes ? replace_shelf(store, file, user, kept) : Status();
            });
    }

    // The lock is taken for one folder at a time, so that new records keep arriving.
    Status prune_folder(const Path& folder, bool all_are_old) {
        const auto lock = dry_run ? Descriptor() : store.lock();
        const auto names = lock.and_then([&](const Descriptor&) { return names_in(folder); });
        if (!names) {
            return failure_of(names);
        }
        for (const std::string& name : *names) {
            const auto user = parse_number<uid_t>(split_once(name, '.').first);
            if (auto pruned = user ? prune_shelf(folder / name, *user, all_are_old) : Status();
                !pruned) {
                return pruned;
            }
        }
        if (!dry_run && folder != store.open()) {
            ::rmdir(folder.c_str());
        }
        return {};
    }
};

} // namespace

Result<std::size_t> prune(const Store& store, Timestamp before, bool dry_run, const Warn& warn) {
    const auto names = names_in(store.ended());
    if (!names) {
        return failure_of(names);
    }
    Pruner pruner{store, before, dry_run, warn};
    Status pruned = pruner.prune_folder(store.open(), false);
    for (const std::string& name : *names) {
        if (const auto segment = Segment::parse(name);
            pruned && segment && segment->last_day < before) {
            pruned = pruner.prune_folder(store.ended() / name, segment->end() <= before);
        }
    }
    if (pruned && !dry_run) {
        pruned = store.lock().and_then([&](const Descriptor&) { return prune_index(store, warn); });
    }
    return pruned.map([&] { return pruner.count; });
}

} // namespace fathom
