// fathomd's choice of the store: it writes to no folder but its cluster's own. docs/records.md has
// the rules.
#pragma once

#include "common/store/claim.hpp"

#include <mutex>

namespace fathom {

// For all of fathomd's threads at once.
class Custody {
public:
    // A store on trial gives way only to one that has been in its place for this long.
    static constexpr Seconds grace{15};
    static constexpr std::chrono::hours longest_trial{24};
    static constexpr std::uintmax_t largest_trial_bytes = std::uintmax_t{64} << 20;

    // Only a controller makes a folder a store.
    Custody(Path spool, bool is_controller, Warn log);

    // Fails, and says why, unless the folder is the cluster's store or can become it. `shipment` is
    // the run of pieces that the caller is going to deliver there, if any.
    [[nodiscard]] Status admit(StoreFolder& folder, std::string_view cluster, Timestamp time,
                               std::string_view shipment = {});

private:
    struct Rival {
        std::uint64_t inode;
        Timestamp since;
    };

    [[nodiscard]] Status settle(StoreFolder& folder, std::string_view cluster, Timestamp time);
    [[nodiscard]] bool gives_way_to(const StoreFolder& folder, Timestamp time);
    [[nodiscard]] Status take(StoreFolder& folder, std::string_view cluster, Timestamp time);
    [[nodiscard]] Status ship_again(const StoreFolder& folder) const;
    [[nodiscard]] bool keep_copy(std::string_view shipment) const;
    void save();

    Path spool_;
    bool is_controller_;
    Warn log_;
    std::mutex mutex_;
    std::optional<StoreClaim> claim_;
    bool is_saved_ = true;
    std::optional<Rival> rival_;
};

} // namespace fathom
