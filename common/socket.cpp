// Unix sockets in the spool.
#include "common/socket.hpp"

#include <sys/un.h>

namespace fathom {

Result<Descriptor> open_socket(const Path& path, int type, decltype(&::connect) attach) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.native().size() >= sizeof address.sun_path) {
        return fail("{} is too long for a socket; shorten fathom_spool", path.native());
    }
    path.native().copy(address.sun_path, sizeof address.sun_path);
    Descriptor socket(::socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
    if (!socket || attach(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address)) {
        return fail_errno("cannot use the socket {}", path.native());
    }
    return socket;
}

} // namespace fathom
