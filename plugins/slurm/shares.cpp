// Copies the tree of associations, as fair share sees it.
#include "plugins/slurm/shares.hpp"

#include "plugins/slurm/factors.hpp"

#include <utility>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

// Slurm itself calculates its factors once a minute at most.
constexpr int most_read_at_each_pass = 250;
constexpr Seconds between_share_readings{15};

} // namespace

class ShareReader::Walk {
public:
    Walk(ShareReader& reader, std::vector<live::ShareView>& shares)
        : reader_(reader), shares_(shares) {}

    // Returns whether each association is where it was.
    bool read_all() {
        // One that was deleted keeps its position, with nothing in it.
        for (live::ShareView& share : shares_) {
            share.share = 0;
            share.usage = 0;
        }
        for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list,
                                      [&](const auto& association) { read(association); });
        return is_unmoved_;
    }

private:
    // Gives the association a position, after those of its parents.
    std::uint32_t position_of(const slurmdb_assoc_rec_t* association) {
        if (association == nullptr || association->usage == nullptr) {
            return live::no_share;
        }
        const std::uint32_t known = reader_.position_of(association->id);
        if (known != live::no_share) {
            return known;
        }
        std::uint32_t position = position_of(association->usage->parent_assoc_ptr);
        if (!is_its_parent(*association) || position == live::no_share) {
            shares_.push_back({.parent = position});
            position = static_cast<std::uint32_t>(shares_.size() - 1);
            reader_.owners_.push_back(association->id);
        }
        reader_.positions_.emplace(association->id, position);
        return position;
    }

    static bool is_its_parent(const slurmdb_assoc_rec_t& association) {
        return association.shares_raw == SLURMDB_FS_USE_PARENT;
    }

    void read(const slurmdb_assoc_rec_t& association) {
        const std::uint32_t position = position_of(&association);
        if (position == live::no_share) {
            return;
        }
        const slurmdb_assoc_usage_t& usage = *association.usage;
        const std::uint32_t parent = position_of(usage.parent_assoc_ptr);
        if (is_its_parent(association) && parent != live::no_share) {
            is_unmoved_ = is_unmoved_ && position == parent;
            return;
        }
        live::ShareView& share = shares_[position];
        is_unmoved_ =
            is_unmoved_ && share.parent == parent && reader_.owners_[position] == association.id;
        share.usage = static_cast<double>(usage.usage_raw);
        share.share = parent == live::no_share
                          ? 1
                          : association.shares_raw / std::max<double>(usage.level_shares, 1);
    }

    ShareReader& reader_;
    std::vector<live::ShareView>& shares_;
    bool is_unmoved_ = true;
};

bool ShareReader::read(std::vector<live::ShareView>& shares) {
    const bool has_weight = share_weight() > 0;
    const int listed = assoc_mgr_assoc_list != nullptr ? list_count(assoc_mgr_assoc_list) : 0;
    const bool is_recent = std::exchange(listed_, listed) == listed &&
                           listed > most_read_at_each_pass &&
                           std::chrono::abs(now() - read_) < between_share_readings;
    read_ = is_recent ? read_ : now();
    if (shares.size() == owners_.size() &&
        (has_weight ? is_recent || Walk(*this, shares).read_all() : shares.empty())) {
        return true;
    }
    positions_.clear();
    owners_.clear();
    shares.clear();
    if (has_weight) {
        Walk(*this, shares).read_all();
    }
    return false;
}

std::uint32_t ShareReader::position_of(std::uint32_t association_id) const {
    const auto known = positions_.find(association_id);
    return known != positions_.end() ? known->second : live::no_share;
}

} // namespace fathom::slurm
