// The local socket that carries messages between the layer and the broker.
#include "gres/channel.hpp"

#include "common/socket.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace fathom::vfpga {
namespace {

constexpr int channel_type = SOCK_SEQPACKET | SOCK_NONBLOCK;

} // namespace

Result<Descriptor> listen_at(const Path& path) {
    // A broker that was just killed keeps its socket until the last of its threads has gone.
    for (const Instant deadline = Clock::now() + Seconds(10); connect_to(path);) {
        if (Clock::now() > deadline) {
            return fail("another broker listens at {}", path.native());
        }
        wait_for_any({}, Clock::now() + std::chrono::milliseconds(50));
    }
    ::unlink(path.c_str());
    auto socket = open_socket(path, channel_type, ::bind);
    if (socket && (::chmod(path.c_str(), 0666) != 0 || ::listen(socket->get(), SOMAXCONN) != 0)) {
        return fail_errno("cannot listen at {}", path.native());
    }
    return socket;
}

Result<Descriptor> connect_to(const Path& path) {
    return open_socket(path, channel_type, ::connect);
}

bool send_message(const Descriptor& socket, const Message& message) {
    return ::send(socket.get(), &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

std::optional<std::vector<Message>> receive_messages(const Descriptor& socket) {
    // A peer that floods gets no more than this at a time.
    constexpr std::size_t most_at_once = 16;
    std::vector<Message> messages;
    while (messages.size() < most_at_once) {
        std::array<char, sizeof(Message) + 1> packet{};
        const ssize_t size = ::recv(socket.get(), packet.data(), packet.size(), MSG_DONTWAIT);
        if (size < 0 && errno == EAGAIN) {
            break;
        }
        const auto message =
            parse_message({packet.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))});
        if (!message) {
            return std::nullopt;
        }
        messages.push_back(*message);
    }
    return messages;
}

void wait_for_any(std::span<pollfd> watched, Instant deadline) {
    const auto left = std::max(deadline - Clock::now(), Duration::zero());
    const timespec timeout{left / Seconds(1), (left % Seconds(1)).count()};
    ::ppoll(watched.data(), watched.size(), &timeout, nullptr);
}

} // namespace fathom::vfpga
