// Turns the pieces in the store's `incoming` folder into records, one user at a time.
#include "common/store/merger.hpp"

#include "common/folders.hpp"
#include "common/record/schema.hpp"
#include "common/store/shelf_pass.hpp"
#include "common/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace fathom {
namespace {

constexpr std::size_t bytes_per_pass = std::size_t{256} << 20;
constexpr std::size_t pieces_per_pass = 50'000;
constexpr std::chrono::days longest_wait_for_profiles(30);

// slurmctld's pieces go first, since they tell when each run was, and of those the most telling.
constexpr int turns = 4;
int turn_of(const Piece& piece) {
    if (piece.facts) {
        return piece.facts->end ? 0 : 1;
    }
    return piece.step ? 2 : 3;
}

} // namespace

Result<bool> Merger::merge_incoming(Timestamp time) const {
    if (const auto any = names_in(store.incoming(), 1); !any || any->empty()) {
        return any.map([](const auto&) { return false; });
    }
    const auto lock = store.create().and_then([&] { return store.lock(); });
    const auto names = lock.and_then([&](const auto&) { return names_in(store.incoming()); });
    if (!names) {
        return failure_of(names);
    }
    std::vector<Piece> pieces;
    std::vector<Path> batches;
    std::size_t size = 0;
    while (batches.size() < names->size() && size < bytes_per_pass &&
           pieces.size() < pieces_per_pass) {
        const Path& path = batches.emplace_back(store.incoming() / (*names)[batches.size()]);
        const auto bytes = read_store_file(path);
        if (!bytes) {
            return failure_of(bytes);
        }
        size += bytes->size();
        std::vector<std::vector<Piece>> lists;
        read_frames(*bytes, path, into(lists), store.keeping(path, warn));
        std::ranges::move(lists | std::views::join, std::back_inserter(pieces));
    }
    std::map<std::pair<uid_t, std::uint32_t>, std::vector<Piece>> by_shelf;
    for (int turn = 0; turn < turns; ++turn) {
        for (Piece& piece : pieces) {
            if (turn == turn_of(piece)) {
                by_shelf[{piece.job.uid, Store::open_part_of(piece.job.job_id)}].push_back(
                    std::move(piece));
            }
        }
    }
    // One user's trouble holds up nobody else: those pieces wait for the next sweep.
    for (const auto& [shelf, own_pieces] : by_shelf) {
        const Status merged = merge_into_shelf(*this, shelf.first, shelf.second, own_pieces, time);
        if (merged) {
            continue;
        }
        if (!replace_file(store.deferred() / unique_name(), frame(encode(own_pieces)), 0640)) {
            return failure_of(merged);
        }
        warn(fmt::format("{}; some records of user {} wait", merged.error().message, shelf.first));
    }
    for (const Path& path : batches) {
        if (::unlink(path.c_str()) != 0) {
            return fail_errno("cannot remove {}", path.native());
        }
    }
    return true;
}

Status Merger::sweep(Timestamp time) const {
    const auto lock = store.create().and_then([&] { return store.lock(); });
    const auto users = lock.and_then([&](const auto&) { return names_in(store.open()); });
    if (!users) {
        return failure_of(users);
    }
    for (const std::string& name : *users) {
        const auto user = parse_number<uid_t>(split_once(name, '.').first);
        const auto part = parse_number<std::uint32_t>(split_once(name, '.').second);
        if (auto swept = user && part ? merge_into_shelf(*this, *user, *part, {}, time) : Status();
            !swept) {
            warn(swept.error().message);
        }
    }
    for (const std::string& name :
         names_in(store.deferred()).value_or(std::vector<std::string>())) {
        std::filesystem::rename(store.deferred() / name, store.incoming() / name);
    }
    remove_old_drafts(store.deferred());
    remove_old_drafts(store.incoming());
    remove_old_drafts(store.ids());
    remove_old_files(store.profiles(), longest_wait_for_profiles);
    return {};
}

} // namespace fathom
