// The store's files of records: one user's open runs, one user's runs in a segment, the index of
// job ids, and a run's details.
#pragma once

#include "common/record/store.hpp"

#include <set>
#include <span>

namespace fathom {

// Asks for runs by their own job id, or by that of their array or heterogeneous job.
struct WantedIds {
    std::set<std::uint32_t> ids;
    bool families = true;
};

using RecordTaker = std::function<void(JobRecord&&)>;

// The latest version of each record in a file of one user's; of all of them if `wanted` is null.
Status read_shelf(const Path& file, const WantedIds* wanted, const RecordTaker& take,
                  const Warn& warn);

// These expect the store's lock to be held. A shelf with no records is removed.
Status replace_shelf(const Store& store, const Path& file, uid_t user,
                     std::span<const JobRecord> records);
// Takes records of one user and one segment.
Status shelve_ended(const Store& store, std::span<const JobRecord> records);
// For a run whose record has moved to another segment.
Status strike_off(const Store& store, const std::string& segment, const JobRecord& record);

// The names of the segments that hold any of these jobs.
Result<std::set<std::string>> segments_with(const Store& store, const WantedIds& wanted,
                                            const Warn& warn);
// Drops what the index says of segments that are gone.
Status prune_index(const Store& store, const Warn& warn);

// The bulky part of a step's variance report, which only `sfathom show` needs.
struct StepDetails {
    std::uint32_t step_id = 0;
    std::vector<SlowRegion> regions;
    std::vector<HeatMap> heat_maps;
};

Result<std::vector<StepDetails>> read_details(const Store& store, const JobRecord& record,
                                              const Warn& warn);
Status write_details(const Store& store, const JobRecord& record,
                     std::span<const StepDetails> steps);

} // namespace fathom
