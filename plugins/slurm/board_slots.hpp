// The slots of gres/vfpga in slurmctld's records of jobs and nodes. All of it needs the job write
// lock.
#pragma once

#include "gres/choice.hpp"
#include "plugins/slurm/select_calls.hpp"

namespace fathom::slurm {

// None, at once, for a job without slots.
std::optional<vfpga::SlotRequest> slot_request(const job_record& job);

std::vector<vfpga::SlotJob> jobs_with_slots();

// Of the nodes in test.nodes, those that have slots.
std::vector<vfpga::NodeSlots> nodes_with_slots(const JobTest& test);

// After the stock plugin has chosen: how many slots the job is to get there, and then which.
unsigned selected_count(const JobTest& test, const vfpga::NodeSlots& node);
void select_slots(const JobTest& test, const vfpga::NodeSlots& node,
                  std::span<const unsigned> slots);

// While it lasts, the stock plugin takes all boards of a node but one for full, and so picks the
// cores that are near that one.
class OnlyBoard {
public:
    OnlyBoard(const vfpga::NodeSlots& node, std::size_t board);
    OnlyBoard(const OnlyBoard&) = delete;
    OnlyBoard& operator=(const OnlyBoard&) = delete;
    ~OnlyBoard();

private:
    std::span<std::uint64_t> in_use_;
    std::vector<std::uint64_t> truly_in_use_;
};

} // namespace fathom::slurm
