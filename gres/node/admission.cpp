// The node's own check of a step that Slurm gave slots.
#include "gres/node/admission.hpp"

#include "gres/sysfs.hpp"

#include <algorithm>

namespace fathom::vfpga {
namespace {

// fathomd removes each tenancy when it has ended. This bounds the folder where fathomd is stopped.
constexpr std::chrono::hours unreported_for_good{24};

Status check_neighbours(const Folders& folders, const Lease& lease, BoardSharing sharing) {
    for (const Tenancy& tenancy : read_tenancies(folders)) {
        const Lease& other = tenancy.first();
        if (tenancy.has_ended()) {
            if (lease.began - other.began > unreported_for_good) {
                remove_tenancy(folders, tenancy);
            }
        } else if (other.node == lease.node && other.board.name == lease.board.name &&
                   !may_share({lease.job.uid, lease.account}, {other.job.uid, other.account},
                              sharing)) {
            return fail("board {} of {} is in use by a job of another {}, and "
                        "fathom_board_sharing keeps them apart; submit again, or ask for all {} "
                        "slots",
                        lease.board.name, lease.node,
                        sharing == BoardSharing::user ? "user" : "account", lease.board.slots());
        }
    }
    return {};
}

} // namespace

std::string to_text(const NodeBoards& node) {
    std::vector<Words> lines = to_lines(node.boards);
    lines.emplace_back().add("boards", node.boards.size()).add("problem", node.problem);
    return to_document(lines);
}

NodeBoards parse_node_boards(std::string_view text) {
    const auto lines = parse_document(text);
    if (!lines || lines->empty()) {
        return {};
    }
    return {boards_from(std::span(*lines).first(lines->size() - 1)).value_or(std::vector<Board>()),
            lines->back().text("problem")};
}

Result<Seat> locate_slots(std::span<const Board> boards, std::string_view slot_numbers) {
    Seat seat;
    const auto numbers = split(slot_numbers, ",");
    for (const auto text : numbers) {
        const unsigned slot = parse_number<unsigned>(text).value_or(~0U);
        const auto board = std::ranges::find_if(boards, [&](const Board& candidate) {
            return slot - candidate.first_slot < candidate.slots();
        });
        if (board == boards.end()) {
            return fail("slot {} is on none of the boards in gres.conf", text);
        }
        const auto index = static_cast<std::size_t>(board - boards.begin());
        if (seat.slots != 0 && index != seat.board) {
            const unsigned largest = std::ranges::max(boards, {}, &Board::slots).slots();
            return numbers.size() > largest
                       ? fail("a job's slots lie on one board, and none here has {}; ask for at "
                              "most {}",
                              numbers.size(), largest)
                       : fail("Slurm spread the job's slots over boards {} and {}; Fathom's select "
                              "plugin prevents that, so ask the admin to run sfathom check",
                              boards[seat.board].name, board->name);
        }
        seat = {index, seat.slots | slot_range(slot - board->first_slot, 1)};
    }
    return seat;
}

Result<HeldLease> admit(const Folders& folders, const Lease& lease, const Image& image,
                        BoardSharing sharing) {
    if (const std::string fault = fault_of(lease.board); !fault.empty()) {
        return fail("board {} of {} has failed: {}", lease.board.name, lease.node, fault);
    }
    if (const Status fits = check_fit(image, lease.board); !fits) {
        return failure_of(fits);
    }
    return folders.lock().and_then([&](const Descriptor&) {
        return check_neighbours(folders, lease, sharing)
            .and_then([&] { return prepare_page(folders, lease); })
            .and_then([&] { return HeldLease::create(folders, lease); });
    });
}

} // namespace fathom::vfpga
