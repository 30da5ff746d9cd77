// Reading records from the store.
#include "common/store/query.hpp"

#include "common/folders.hpp"
#include "common/store/details.hpp"
#include "common/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <unordered_set>

namespace fathom {
namespace {

// The names of the files to read in a folder of shelves, which only admins can list.
Result<std::vector<std::string>> shelves_in(const Path& folder, bool is_open, const Query& query) {
    std::set users(query.users.begin(), query.users.end());
    if (users.empty()) {
        if (auto all = names_in(folder); all || all.error().code != EACCES) {
            return all;
        }
        users = {::geteuid()};
    }
    std::vector<std::string> names;
    for (const uid_t user : users) {
        for (std::uint32_t part = 0; part < (is_open ? Store::open_parts : 1); ++part) {
            names.push_back(is_open ? Store::open_name(user, part) : std::to_string(user));
        }
    }
    return names;
}

Status read_folder(const Path& folder, bool is_open, const Query& query, const RecordTaker& take,
                   const Warn& warn) {
    const auto names = shelves_in(folder, is_open, query);
    if (!names) {
        return failure_of(names);
    }
    const WantedIds* wanted = query.jobs.ids.empty() ? nullptr : &query.jobs;
    for (const std::string& name : *names) {
        const Status read = read_shelf(folder / name, wanted, take, warn);
        const bool is_own = split_once(name, '.').first == std::to_string(::geteuid());
        if (!read && (is_own || read.error().code != EACCES)) {
            warn(read.error().message);
        }
    }
    return {};
}

Result<std::vector<std::string>> segments_for(const Store& store, const Query& query,
                                              const Warn& warn) {
    if (query.jobs.ids.empty()) {
        return names_in(store.ended());
    }
    return segments_with(store, query.jobs, warn).map([](const std::set<std::string>& names) {
        return std::vector(names.begin(), names.end());
    });
}

} // namespace

Status read_records(const Store& store, const Query& query, const RecordTaker& take,
                    const Warn& warn) {
    const auto take_if_in_time = [&](JobRecord&& record) {
        const JobFacts& job = record.facts;
        if (job.submit <= query.until && job.end.value_or(Timestamp::max()) >= query.from) {
            take(std::move(record));
        }
    };
    // A run is shelved as ended before it leaves the open ones, so this order misses none.
    std::unordered_set<std::string> open;
    const auto take_open = [&](JobRecord&& record) {
        open.insert(record.name);
        take_if_in_time(std::move(record));
    };
    const auto take_ended = [&](JobRecord&& record) {
        if (!open.contains(record.name)) {
            take_if_in_time(std::move(record));
        }
    };
    const auto segments = read_folder(store.open(), true, query, take_open, warn).and_then([&] {
        return segments_for(store, query, warn);
    });
    if (!segments) {
        return failure_of(segments);
    }
    for (const std::string& name : *segments) {
        const auto segment = Segment::parse(name);
        if (!segment || segment->begin() > query.until || segment->end() <= query.from) {
            continue;
        }
        if (auto read = read_folder(store.ended() / name, false, query, take_ended, warn); !read) {
            return read;
        }
    }
    return {};
}

Status load_details(const Store& store, JobRecord& record, const Warn& warn) {
    if (!record.has_details) {
        return {};
    }
    return read_details(store, record, warn).map([&](std::vector<StepDetails>&& steps) {
        for (StepDetails& details : steps) {
            const auto step = std::ranges::find_if(record.steps, [&](const StepRecord& other) {
                return other.facts.step_id == details.step_id && other.variance;
            });
            if (step != record.steps.end()) {
                step->variance->regions = std::move(details.regions);
                step->variance->heat_maps = std::move(details.heat_maps);
            }
        }
    });
}

} // namespace fathom
