// Points in time as traces and Slurm's commands spell them.
#pragma once

#include "common/error.hpp"
#include "common/time.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace fathom::select {

// What a time on the clock may mean. The two differ in the hour that comes twice when daylight
// saving ends.
struct Moment {
    Timestamp first;
    Timestamp second;

    [[nodiscard]] Timestamp not_before(Timestamp earliest) const {
        return first < earliest && second >= earliest ? second : first;
    }
};

// Reads seconds, or a date and HH:MM[:SS].
class Calendar {
public:
    // sacct prints local times.
    enum class Zone { local, utc };

    explicit Calendar(Zone zone = Zone::local) : zone_(zone) {}
    Calendar(const Calendar&) = delete;
    Calendar& operator=(const Calendar&) = delete;

    std::optional<Moment> parse(std::string_view text);

    // For times that come in order, such as arrivals: one that steps back inside the repeated
    // hour shows that the clocks have changed.
    Timestamp next_in_order(const Moment& moment);

    // Whether any time was a bare number.
    [[nodiscard]] bool has_numbers() const { return has_numbers_; }

    // Fails if all that was read might not have been seconds.
    [[nodiscard]] Status check() const;

private:
    std::optional<Moment> parse_seconds(std::string_view text);

    Zone zone_;
    bool has_numbers_ = false;
    bool has_fractions_ = false;
    bool could_be_days_ = true;
    bool could_be_dates_ = true;
    Timestamp last_repeated_;

    // Asking the C library is slow, so it is asked once for each hour.
    std::unordered_map<std::string, Moment> hours_;
    const std::pair<const std::string, Moment>* last_hour_ = nullptr;
};

} // namespace fathom::select
