#include "tools/sfathom/replay/shifts.hpp"

#include <algorithm>

namespace fathom::cli {

Shifts shifts_of(const Study& study) {
    using simulation::Figures;
    const Outcome* before = study.find(stock);
    const Outcome* after = study.find(study.base().policy);
    Shifts shifts;
    for (const auto& [kind, groups] :
         {std::pair("account", &Figures::by_account), std::pair("size", &Figures::by_size),
          std::pair("partition", &Figures::by_partition)}) {
        if (before == nullptr || (before->figures.*groups).size() < 2) {
            continue;
        }
        // Outcomes of one workload have the same groups in the same order.
        std::vector<Shift> all;
        all.reserve((before->figures.*groups).size());
        for (std::size_t group = 0; group < (before->figures.*groups).size(); ++group) {
            all.push_back({kind, groups, &(before->figures.*groups)[group],
                           &(after->figures.*groups)[group]});
        }
        std::ranges::stable_sort(all, std::greater(), [](const Shift& shift) {
            return abs(shift.after->mean - shift.before->mean) *
                   static_cast<double>(shift.before->jobs);
        });
        for (const Shift& shift : all) {
            const RealSeconds change = shift.after->mean - shift.before->mean;
            if (abs(change) >= std::max(least_change * shift.before->mean, RealSeconds(1))) {
                (change < RealSeconds(0) ? shifts.gains : shifts.pays).push_back(shift);
            }
        }
    }
    return shifts;
}

std::vector<Section> sections_of(const Shifts& shifts, std::span<const Outcome> outcomes) {
    constexpr std::size_t most_of_a_kind = 5;
    std::vector<Section> sections;
    for (const auto& [title, list] : {std::pair("Who gains, in mean wait", &shifts.gains),
                                      std::pair("Who pays, in mean wait", &shifts.pays)}) {
        Section section{title, {}};
        for (std::size_t place = 0; place < list->size(); ++place) {
            const Shift& shift = (*list)[place];
            if (place < most_of_a_kind || (*list)[place - most_of_a_kind].kind != shift.kind) {
                section.measures.push_back(mean_wait_of(*shift.before, shift.groups, outcomes));
                section.measures.back().label.insert(0, fmt::format("{} ", shift.kind));
            }
        }
        if (!section.measures.empty()) {
            sections.push_back(std::move(section));
        }
    }
    return sections;
}

} // namespace fathom::cli
