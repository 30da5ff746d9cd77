// The broker: answers the OpenCL layers of a host's tenants. One thread serves all boards, and it
// touches nothing that can be slow: no sensor, no page of a job's, and not the store.
#pragma once

#include "gres/node/folders.hpp"

#include <stop_token>

namespace fathom::vfpga {

void run_broker(const Folders& folders, const Descriptor& listener, const std::stop_token& stop);

} // namespace fathom::vfpga
