// A step's stay on its board, as slurmstepd keeps it.
#include "gres/node/tenant_step.hpp"

#include "gres/node/processes.hpp"

#include <condition_variable>
#include <mutex>

namespace fathom::vfpga {
namespace {

// This runs in slurmstepd because fathomd, which is not root, cannot see a job's open files.
Status watch_for_bypass(const std::stop_token& stop, const Lease& lease, const HeldLease& held) {
    BypassSearch search(lease);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    const auto pause = [&] {
        return !stopped.wait_for(lock, stop, std::chrono::milliseconds(400),
                                 [&] { return stop.stop_requested(); });
    };
    while (pause()) {
        if (const auto program = search.look()) {
            held.note_bypass(*program);
            break;
        }
    }
    return {};
}

} // namespace

TenantStep::TenantStep(HeldLease held, const Lease& lease) : held_(std::move(held)) {
    if (lease.slots != lease.board.all_slots() && !lease.board.device_files().empty()) {
        watch_ = std::jthread([this, lease](const std::stop_token& stop) {
            without_exceptions([&] { return watch_for_bypass(stop, lease, held_); });
        });
    }
}

TenantStep::~TenantStep() {
    watch_ = {};
    held_.note_end();
}

} // namespace fathom::vfpga
