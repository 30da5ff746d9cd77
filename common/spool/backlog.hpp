// Pieces that wait in a daemon's memory while the spool refuses them.
#pragma once

#include "common/spool/spool.hpp"

#include <vector>

namespace fathom {

class Backlog {
public:
    static constexpr std::size_t longest = 20'000;

    void add(Piece piece) { waiting_.push_back(std::move(piece)); }

    // Moves them to the spool. Of those that it refuses, all but the latest `longest` are lost.
    [[nodiscard]] Status flush(const Spool& spool);

    [[nodiscard]] std::size_t size() const { return waiting_.size(); }

    // How many were lost since the last call.
    [[nodiscard]] std::size_t take_losses() { return std::exchange(lost_, 0); }

private:
    std::vector<Piece> waiting_;
    std::size_t lost_ = 0;
};

} // namespace fathom
