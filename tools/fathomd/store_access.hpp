// The one way by which fathomd's services reach the store. It logs when the store is absent or
// hangs, and when it is back.
#pragma once

#include "common/store/identity.hpp"

namespace fathom::daemon {

// For work that takes a moment on a sound store. The Store is good only during the call.
Status with_store(const std::function<Status(const Store&)>& work);

// For work that may take long.
Result<StoreFolder> open_store();

Status deliver_to_store(std::string_view pieces);

} // namespace fathom::daemon
