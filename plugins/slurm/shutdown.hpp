// Has slurmctld wait for Fathom before it saves its state for the last time.
#pragma once

namespace fathom::slurm {

// Calls `finish` once, from a thread of its own, when slurmctld shuts down, hands over to another
// controller, or makes way for the new process of a reconfigure. Needs a lock.
void call_at_shutdown(void (*finish)() noexcept);

} // namespace fathom::slurm
