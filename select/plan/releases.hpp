// When each resource comes free, if every running job lasts until its limit.
#pragma once

#include "select/policy.hpp"

namespace fathom::select {

class Releases {
public:
    void begin(const Snapshot& snapshot);

    // How long until the demand fits. None: not even when every running job has ended.
    [[nodiscard]] std::optional<Seconds> time_until_free(const Demand& demand) const;

    [[nodiscard]] Amount free_after(ResourceId resource, Seconds time) const;

private:
    struct Step {
        Seconds time{};
        Amount free = 0;
    };

    std::vector<std::vector<Step>> steps_; // of each resource; the first is the present
};

} // namespace fathom::select
