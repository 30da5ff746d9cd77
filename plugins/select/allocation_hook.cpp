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

} // namespace fathom::planner
