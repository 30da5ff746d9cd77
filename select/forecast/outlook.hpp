// When each pending job should start, and what would start it sooner.
#pragma once

#include "select/forecast/stage.hpp"
#include "select/live/plan_file.hpp"

namespace fathom::forecast {

struct Prospect {
    std::uint64_t request = 0; // as live::request_of() had it; it holds for no other
    Timestamp submit;
    live::Expectation expectation;
};

// Of each pending job, by its id.
using Outlook = std::unordered_map<std::uint32_t, Prospect>;

// What a forecast may cost. Setting a future up comes on top, and one is always played.
struct Effort {
    CpuTime each_future = std::chrono::milliseconds(15);
    CpuTime all_futures = std::chrono::milliseconds(200);
    CpuTime advice = std::chrono::milliseconds(300);
};

// With no policy, stock's order holds. Only some jobs get new advice: the latest of those that have
// none yet, and then those whose advice is oldest. The others keep what they had `before`.
Outlook look_ahead(const Scene& scene, select::LearningPolicy* policy, const Outlook& before,
                   const Effort& effort = {});

} // namespace fathom::forecast
