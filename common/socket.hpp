// Unix sockets in the spool.
#pragma once

#include "common/files.hpp"

#include <sys/socket.h>

namespace fathom {

// A socket of that type at the path. `attach` is bind or connect.
Result<Descriptor> open_socket(const Path& path, int type, decltype(&::connect) attach);

} // namespace fathom
