// A process's connection to the broker, with the thread that listens to it and keeps time. It
// connects again for as long as the process lives, so that jobs outlast the broker.
#pragma once

#include "common/files.hpp"
#include "gres/protocol.hpp"

#include <functional>
#include <mutex>

namespace fathom::vfpga {

class BrokerLink {
public:
    // All are called on the link's thread.
    struct Listener {
        std::function<void(bool answers)> on_broker;
        std::function<void(const Message&)> on_message;
        std::function<void()> on_wake; // after either, at wake_at's time, and once a second
    };

    // The link is never destroyed: the runtime calls back into the layer while the process exits.
    BrokerLink(Path socket, Listener listener);

    // False if no thread can be started.
    bool start();

    // Lost if there is no broker.
    void send(const Message& message);
    void wake_at(Instant when);

    // In the child of a fork, which must not hide its parent's death from the broker.
    void disown() { socket_ = {}; }

private:
    void converse();
    void replace_socket(Descriptor socket);
    bool wait(Instant deadline);

    Path path_;
    Listener listener_;
    Descriptor timer_;
    std::mutex socket_mutex_;
    Descriptor socket_;
};

} // namespace fathom::vfpga
