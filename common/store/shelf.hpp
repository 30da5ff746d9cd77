// The store's files of records: one user's open runs, and one user's runs in a segment.
#pragma once

#include "common/store/index.hpp"

#include <span>

namespace fathom {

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

} // namespace fathom
