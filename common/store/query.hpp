// Reading records from the store. The kernel decides whose records the caller can see.
#pragma once

#include "common/store/shelf.hpp"

namespace fathom {

struct Query {
    std::vector<uid_t> users; // empty: all whose records the caller may read
    WantedIds jobs;           // no ids: all jobs
    Timestamp from = Timestamp::min();
    Timestamp until = Timestamp::max();
};

// Gives each run, once and in no order, that was queued or running between the two times.
Status read_records(const Store& store, const Query& query, const RecordTaker& take,
                    const Warn& warn);

// Fills in the regions and heat maps, which read_records leaves out.
Status load_details(const Store& store, JobRecord& record, const Warn& warn);

} // namespace fathom
