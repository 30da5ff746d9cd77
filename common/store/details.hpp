// A run's slow regions and heat maps, which the store keeps in a file of their own.
#pragma once

#include "common/store/store.hpp"

#include <set>

namespace fathom {

// The bulky part of a step's variance report, which only `sfathom show` needs.
struct StepDetails {
    std::uint32_t step_id = 0;
    std::vector<SlowRegion> regions;
    std::vector<HeatMap> heat_maps;
};

Result<std::vector<StepDetails>> read_details(const Store& store, const JobRecord& record,
                                              const Warn& warn);

// Moves details from a run's record to its file. Of a job with very many steps, those that lost the
// most time keep theirs.
class NewDetails {
public:
    explicit NewDetails(JobRecord& record) : record_(record) {}

    // After the step's report has been made anew.
    void take_from(std::uint32_t step_id);
    [[nodiscard]] Status save(const Store& store, const Warn& warn);

private:
    void keep(StepDetails details);

    JobRecord& record_;
    std::set<std::uint32_t> renewed_;
    std::vector<StepDetails> kept_; // the costliest first
};

} // namespace fathom
