// Turns a tenancy and its page into the job's use of the board, with advice.
#include "gres/broker/usage.hpp"

#include <algorithm>

namespace fathom::vfpga {
namespace {

// Shorter stays are mostly start-up, and say little of what the job needs.
constexpr Seconds worth_advising{30};

std::vector<std::string> advice_on(const FpgaUse& use, const Tenancy& tenancy, const Page& page) {
    std::vector<std::string> advice;
    for (const Lease& lease : tenancy.leases) {
        if (!lease.bypassed_by.empty() && advice.empty()) {
            advice.push_back(fmt::format(
                "{} opened the board around OpenCL's loader, so its use was neither shared out nor "
                "counted. Such a program needs --gres=vfpga:{}.",
                lease.bypassed_by, use.board_slots));
        }
    }
    if (page.refused_allocations > 0) {
        advice.emplace_back("An allocation was refused at the job's share of the board's memory. "
                            "More slots give more memory.");
    }
    if (use.reloads > 0 && tenancy.first().image.empty()) {
        advice.emplace_back(
            "Name the image with --vfpga-image, to get a board that has it loaded.");
    }
    if (use.held < worth_advising || use.bypassed) {
        return advice;
    }
    if (page.processes == 0) {
        advice.emplace_back("No process opened the board through an OpenCL loader with layers.");
    } else if (use.waited > use.held / 4 && use.slots < use.board_slots) {
        advice.emplace_back("The job waited for the board over a quarter of its time. More slots "
                            "give a larger share.");
    } else if (use.slots > 1 && use.busy < use.held / use.board_slots &&
               use.peak_memory_bytes <= use.memory_quota_bytes / use.slots) {
        advice.emplace_back("The job's time and memory on the board fit in one slot: "
                            "--gres=vfpga:1 would start sooner.");
    }
    return advice;
}

} // namespace

FpgaUse use_of(const Tenancy& tenancy, const Page& page, WallTime now) {
    const Board& board = tenancy.first().board;
    FpgaUse use{.node = tenancy.first().node,
                .board = board.name,
                .mode = std::string(name_of(board.mode)),
                .slots = count_of(tenancy.slots()),
                .board_slots = board.slots()};
    WallTime began = WallTime::max();
    WallTime ended;
    for (const Lease& lease : tenancy.leases) {
        began = std::min(began, lease.began);
        ended = std::max(ended, lease.ended.value_or(now));
        use.bypassed = use.bypassed || !lease.bypassed_by.empty();
    }
    use.held = std::max(ended, began) - began;
    const auto within = [](std::int64_t nanoseconds, RealSeconds most) {
        return std::clamp<RealSeconds>(std::chrono::nanoseconds(nanoseconds), {}, most);
    };
    use.busy = within(page.busy, use.held);
    use.waited = within(page.waited, use.held);
    use.borrowed = within(page.borrowed, use.busy);
    constexpr std::uint64_t beyond_any_board = std::uint64_t{1} << 50;
    use.peak_memory_bytes = std::min(page.peak_memory, beyond_any_board);
    use.memory_quota_bytes = std::min(page.memory_quota, beyond_any_board);
    use.reloads = std::min<std::uint64_t>(page.reloads, 1'000'000);
    use.advice = advice_on(use, tenancy, page);
    return use;
}

} // namespace fathom::vfpga
