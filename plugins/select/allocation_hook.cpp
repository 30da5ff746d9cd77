// A part's say in which nodes and devices a job gets.
#include "plugins/select/allocation_hook.hpp"

#include <vector>

namespace fathom::planner {
namespace {

std::vector<AllocationHook>& hooks() {
    // Never destroyed: slurmctld's threads run on while it exits.
    static auto& list = *new std::vector<AllocationHook>;
    return list;
}

} // namespace

HookRegistration::HookRegistration(const AllocationHook& hook) {
    hooks().push_back(hook);
}

std::span<const AllocationHook> allocation_hooks() {
    return hooks();
}

bool choose_through(std::span<const AllocationHook> hooks, const slurm::JobTest& test,
                    const std::function<bool()>& stock) {
    const auto rest = [&] { return choose_through(hooks.subspan(1), test, stock); };
    return hooks.empty() ? stock() : hooks.front().choose(test, std::ref(rest));
}

} // namespace fathom::planner
