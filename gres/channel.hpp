// The local socket that carries messages between the layer and the broker. Nothing here blocks.
#pragma once

#include "common/files.hpp"
#include "gres/protocol.hpp"

#include <poll.h>

#include <span>
#include <vector>

namespace fathom::vfpga {

// Anybody may connect; the broker sends away those who are no tenants.
Result<Descriptor> listen_at(const Path& path);
Result<Descriptor> connect_to(const Path& path);

// False if the peer is gone, or has let its queue fill up.
bool send_message(const Descriptor& socket, const Message& message);

// Some of the messages that wait. None if the peer is gone or has sent rubbish.
std::optional<std::vector<Message>> receive_messages(const Descriptor& socket);

// Waits until one of these has something to read, or until the deadline.
void wait_for_any(std::span<pollfd> watched, Instant deadline);

} // namespace fathom::vfpga
