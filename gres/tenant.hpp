// Who may share a board with whom. The controller and the node apply the same rule.
#pragma once

#include "common/settings.hpp"

#include <cstdint>
#include <string>

namespace fathom::vfpga {

struct Owner {
    std::uint32_t uid = 0;
    std::string account; // empty without accounting
};

inline bool may_share(const Owner& one, const Owner& other, BoardSharing sharing) {
    return one.uid == other.uid || sharing == BoardSharing::all ||
           (sharing == BoardSharing::account && !one.account.empty() &&
            one.account == other.account);
}

} // namespace fathom::vfpga
