// What is free of each resource from now on, once some waiting jobs have booked their starts.
#pragma once

#include "select/releases.hpp"

namespace fathom::select {

// Times count from now.
class Timeline {
public:
    // Forgets all bookings. The releases must stay as they are until the next call.
    void begin(const Releases& releases);

    [[nodiscard]] bool fits_now(const Demand& demand, Seconds length) const;

    // The first time from `not_before` on at which the demand fits for so long.
    [[nodiscard]] std::optional<Seconds> earliest(const Demand& demand, Seconds length,
                                                  Seconds not_before) const;

    void book(const Demand& demand, Seconds start, Seconds end);

private:
    using Steps = std::vector<Releases::Step>;

    [[nodiscard]] const Steps& steps_of(ResourceId resource) const {
        return booked_[resource].empty() ? releases_->steps_of(resource) : booked_[resource];
    }

    const Releases* releases_ = nullptr;
    std::vector<Steps> booked_; // empty for a resource that nobody has booked
};

} // namespace fathom::select
