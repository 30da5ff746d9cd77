// A store in a scratch folder, with a merger, for tests of what becomes of pieces.
#pragma once

#include "common/store/query.hpp"
#include "tests/reports/samples.hpp"
#include "tests/support/scratch.hpp"

#include <algorithm>

namespace fathom::test {

struct ScratchStore {
    Scratch scratch;
    Store store{scratch.path()};
    std::vector<std::string> warnings;
    Warn warn = [this](const std::string& message) { warnings.push_back(message); };
    Merger merger = sample_merger(store, warn);

    void merge(const std::vector<Piece>& pieces,
               Timestamp time = noon + std::chrono::days(30)) const {
        deliver(store, pieces);
        merge_waiting(time);
    }

    void merge_waiting(Timestamp time) const {
        while (merger.merge_incoming(time).value()) {
        }
    }

    // In the order of their submission.
    [[nodiscard]] std::vector<JobRecord> records(const Query& query = {}) const {
        std::vector<JobRecord> found;
        must(read_records(
            store, query, [&](JobRecord&& record) { found.push_back(std::move(record)); }, warn));
        std::ranges::sort(found, {}, [](const JobRecord& record) {
            return std::pair(record.facts.submit, record.facts.key.job_id);
        });
        return found;
    }

    [[nodiscard]] std::vector<JobRecord> records_of(std::uint32_t job_id) const {
        Query query;
        query.jobs.ids = {job_id};
        return records(query);
    }

    [[nodiscard]] std::ptrdiff_t files() const {
        return std::ranges::count_if(std::filesystem::recursive_directory_iterator(store.top()),
                                     [](const auto& entry) { return entry.is_regular_file(); });
    }
};

} // namespace fathom::test
