// When each resource comes free, if every running job lasts until its limit.
#pragma once

#include "select/job.hpp"

#include <optional>

namespace fathom::select {

class Releases {
public:
    struct Step {
        Seconds time{}; // from now
        Amount free = 0;
    };

    // `running` is in order of deadline. Jobs that end within `tolerance` times their distance from
    // now count as ending with the last of them, which keeps the steps few on a large machine.
    void begin(Timestamp now, std::span<const Amount> free, std::span<const RunningJob> running,
               double tolerance = 0);

    // How long until the demand fits. None: not even when every running job has ended.
    [[nodiscard]] std::optional<Seconds> time_until_free(const Demand& demand) const;

    [[nodiscard]] Amount free_after(ResourceId resource, Seconds time) const;

    // The first is the present, and the last lasts for ever.
    [[nodiscard]] const std::vector<Step>& steps_of(ResourceId resource) const {
        return steps_[resource];
    }
    [[nodiscard]] std::size_t resource_count() const { return steps_.size(); }

private:
    std::vector<std::vector<Step>> steps_;
    std::vector<Seconds> joins_until_; // of each resource's last step
};

} // namespace fathom::select
