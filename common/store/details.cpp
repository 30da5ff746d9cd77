// A run's slow regions and heat maps, which the store keeps in a file of their own.
#include "common/store/details.hpp"

#include "common/folders.hpp"
#include "common/record/merge.hpp"
#include "common/record/schema.hpp"

#include <algorithm>

namespace fathom {

FATHOM_FIELDS(StepDetails, it.step_id, it.regions, it.heat_maps)

Result<std::vector<StepDetails>> read_details(const Store& store, const JobRecord& record,
                                              const Warn& warn) {
    const Path path = store.details_of(record);
    return read_store_file(path).map([&](const std::string& bytes) {
        std::vector<StepDetails> steps;
        read_frames(bytes, path, into(steps), warn);
        return steps;
    });
}

void NewDetails::take_from(std::uint32_t step_id) {
    if (auto& report = step_of(record_, step_id).variance;
        report && !(report->regions.empty() && report->heat_maps.empty())) {
        renewed_.insert(step_id);
        keep({step_id, std::exchange(report->regions, {}), std::exchange(report->heat_maps, {})});
    }
}

void NewDetails::keep(StepDetails details) {
    constexpr std::size_t most_steps = 64;
    const auto lost_by = [&](const StepDetails& step) {
        const auto& report = step_of(record_, step.step_id).variance;
        return report ? report->lost : RealSeconds();
    };
    const auto place = std::ranges::upper_bound(kept_, lost_by(details), std::greater(), lost_by);
    kept_.insert(place, std::move(details));
    kept_.resize(std::min(kept_.size(), most_steps));
}

Status NewDetails::save(const Store& store, const Warn& warn) {
    if (renewed_.empty()) {
        return {};
    }
    auto older = read_details(store, record_, warn);
    if (!older) {
        return failure_of(older);
    }
    for (StepDetails& step : *older) {
        if (!renewed_.contains(step.step_id)) {
            keep(std::move(step));
        }
    }
    std::string frames;
    for (const StepDetails& step : kept_) {
        frames += frame(encode(step));
    }
    record_.has_details = true;
    const Path path = store.details_of(record_);
    return make_folder(path.parent_path(), 0751).and_then([&] {
        return store.write_for(record_.facts.key.uid, path, frames);
    });
}

} // namespace fathom
