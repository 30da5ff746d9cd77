// Lends the idle regions of a board to the busy jobs next to them.
#include "gres/broker/region_loans.hpp"

namespace fathom::vfpga {

Slots widen(Slots own, Slots busy, unsigned regions) {
    if (own == 0 || first_run(own) != own) {
        return own;
    }
    const unsigned first = std::countr_zero(own);
    const unsigned end = std::bit_width(own);
    const Slots below = busy & slot_range(0, first);
    const Slots above = busy & ~slot_range(0, end);
    const unsigned low = below == 0 ? 0 : (std::bit_width(below) + first + 1) / 2;
    const unsigned high = above == 0 ? regions : (end + std::countr_zero(above) + 1) / 2;
    return slot_range(low, high - low);
}

void RegionLoans::join(pid_t process, Slots own) {
    processes_[process] = {.own = own, .told = own};
}

void RegionLoans::leave(pid_t process) {
    processes_.erase(process);
}

void RegionLoans::hear(pid_t process, const Message& message) {
    if (message.say == Say::want || message.say == Say::give_back) {
        processes_.at(process).busy = message.say == Say::want;
    }
}

void RegionLoans::advance(std::vector<Letter>& letters) {
    Slots busy = 0;
    for (const auto& entry : processes_) {
        busy |= entry.second.busy ? entry.second.own : 0;
    }
    for (auto& [id, process] : processes_) {
        const Slots range = process.busy ? widen(process.own, busy, regions_) : process.own;
        if (std::exchange(process.told, range) != range) {
            letters.push_back({id, {.say = Say::lend, .slots = range}});
        }
    }
}

} // namespace fathom::vfpga
