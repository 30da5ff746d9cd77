// A step's stay on its board, as slurmstepd keeps it: the lease, and a watch for programs that go
// around the layer on a board that is shared.
#pragma once

#include "gres/node/lease.hpp"

#include <thread>

namespace fathom::vfpga {

class TenantStep {
public:
    TenantStep(HeldLease held, const Lease& lease);
    TenantStep(const TenantStep&) = delete;
    TenantStep& operator=(const TenantStep&) = delete;
    ~TenantStep();

private:
    HeldLease held_;
    std::jthread watch_;
};

} // namespace fathom::vfpga
