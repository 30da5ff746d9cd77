// Pieces that wait in a daemon's memory while the spool refuses them.
#include "common/spool/backlog.hpp"

#include <algorithm>

namespace fathom {

Status Backlog::flush(const Spool& spool) {
    constexpr std::size_t pieces_per_file = 256;
    std::span<const Piece> rest = waiting_;
    Status spooled;
    while (spooled && !rest.empty()) {
        const auto some = rest.first(std::min(rest.size(), pieces_per_file));
        spooled = spool.add(some).map([&] { rest = rest.subspan(some.size()); });
    }
    const std::size_t kept = std::min(rest.size(), longest);
    lost_ += rest.size() - kept;
    waiting_.erase(waiting_.begin(), waiting_.end() - static_cast<std::ptrdiff_t>(kept));
    return spooled;
}

} // namespace fathom
