// The broker's way into the host's spool, which is local and bounded: nothing here waits for the
// store.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/record/record.hpp"
#include "common/settings.hpp"

namespace fathom {

// From the broker, when a tenant has left its board.
Status spool_board_use(const Settings& settings, const RunKey& job, const FpgaUse& use);

} // namespace fathom
