// Copies the tree of associations, as fair share sees it. Needs the accounting cache's lock.
#pragma once

#include "select/live/view.hpp"

#include <unordered_map>

namespace fathom::slurm {

class ShareReader {
public:
    // Brings shares and usage up to date, and keeps each position and factor. If the tree has been
    // rearranged it starts afresh, and returns false. A large tree is read only now and then.
    [[nodiscard]] bool read(std::vector<live::ShareView>& shares);

    [[nodiscard]] std::uint32_t position_of(std::uint32_t association_id) const;

private:
    class Walk;

    std::unordered_map<std::uint32_t, std::uint32_t> positions_; // by the association's id
    std::vector<std::uint32_t> owners_;                          // the reverse
    int listed_ = 0;
    Timestamp read_;
};

} // namespace fathom::slurm
