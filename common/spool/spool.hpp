// The spool's layout, its bound, and fathomd's side of it.
#pragma once

#include "common/account.hpp"
#include "common/record/frames.hpp"
#include "common/record/piece.hpp"

#include <span>

namespace fathom {

class Spool {
public:
    // Counted in whole blocks, so this is also 262,144 files.
    static constexpr std::uint64_t capacity = std::uint64_t{1} << 30;

    explicit Spool(Path top) : top_(std::move(top)) {}

    [[nodiscard]] Path pieces() const { return top_ / "pieces"; }
    [[nodiscard]] Path steps() const { return top_ / "steps"; }
    [[nodiscard]] Path ended() const { return top_ / "ended"; }
    [[nodiscard]] Path summaries() const { return top_ / "summaries"; }
    [[nodiscard]] Path comments() const { return top_ / "comments"; }
    // Which store is the cluster's own and, while that one is on trial, all that went there.
    [[nodiscard]] Path claim() const { return top_ / "store" / "claim"; }
    [[nodiscard]] Path shipped() const { return top_ / "store" / "shipped"; }

    // As root. `controller` is SlurmUser, on a host that has that account.
    [[nodiscard]] Status create(const Account& service, uid_t controller) const;

    [[nodiscard]] Status add(std::span<const Piece> some) const;
    [[nodiscard]] Status add(const Piece& piece) const { return add({&piece, 1}); }
    [[nodiscard]] std::uint64_t bytes_waiting() const;

    // Hands the oldest pieces to `deliver` as one run of frames, and then removes them. Says
    // whether there were any.
    [[nodiscard]] Result<bool> ship(const std::function<Status(std::string_view)>& deliver,
                                    const Warn& warn) const;

private:
    [[nodiscard]] Path tally() const { return top_ / "pieces.tally"; }

    Path top_;
};

} // namespace fathom
