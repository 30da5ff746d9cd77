// All that a forecast starts from: a copy of the cluster at one moment.
#include "select/forecast/scene.hpp"

namespace fathom::forecast {
namespace {

constexpr std::size_t most_ended_jobs = 2000;

} // namespace

void EndedJobs::observe(const live::View& view) {
    since_ = std::min(complete_since(), view.now);
    for (const live::JobView& job : view.ended.jobs) {
        const auto request = view.ended.uses_of(job);
        jobs_.push_back({job, {request.begin(), request.end()}});
        if (jobs_.size() > most_ended_jobs) {
            since_ = std::max(*since_, jobs_.front().view.eligible);
            jobs_.pop_front();
        }
    }
}

} // namespace fathom::forecast
