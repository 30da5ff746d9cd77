// A process's connection to the broker, with the thread that listens to it and keeps time.
#include "gres/layer/broker_link.hpp"

#include "gres/channel.hpp"

#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace fathom::vfpga {
namespace {

constexpr std::chrono::milliseconds reconnect_period{250};
constexpr Seconds ping_period{1};
// Counted, not timed, since it may be this process that was stopped.
constexpr int most_unanswered_pings = 3;

} // namespace

BrokerLink::BrokerLink(Path socket, Listener listener)
    : path_(std::move(socket)), listener_(std::move(listener)),
      timer_(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) {}

bool BrokerLink::start() {
    const auto keep_in_touch = [this] {
        for (;;) {
            without_exceptions([this] {
                converse();
                return Status();
            });
            replace_socket({});
            listener_.on_broker(false);
            listener_.on_wake();
            for (const Instant retry = Clock::now() + reconnect_period; Clock::now() < retry;) {
                wait(retry);
                listener_.on_wake();
            }
        }
    };
    // The program's signals are for the program's threads.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    const Status started = without_exceptions([&] {
        std::thread(keep_in_touch).detach();
        return Status();
    });
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return started.has_value();
}

// Returns when the broker is gone or silent.
void BrokerLink::converse() {
    replace_socket(connect_to(path_).value_or(Descriptor()));
    bool has_answered = false;
    int unanswered = 0;
    for (Instant next_ping; socket_ && unanswered <= most_unanswered_pings;) {
        if (Clock::now() >= next_ping) {
            send({.say = Say::ping});
            ++unanswered;
            next_ping = Clock::now() + ping_period;
        }
        const auto messages = wait(next_ping) ? receive_messages(socket_) : std::vector<Message>();
        if (!messages) {
            return;
        }
        for (const Message& message : *messages) {
            unanswered = 0;
            if (!std::exchange(has_answered, true)) {
                listener_.on_broker(true);
            }
            listener_.on_message(message);
        }
        listener_.on_wake();
    }
}

bool BrokerLink::wait(Instant deadline) {
    std::array<pollfd, 2> watched{{{socket_.get(), POLLIN}, {timer_.get(), POLLIN}}};
    wait_for_any(watched, deadline);
    if (std::uint64_t expiries = 0; watched[1].revents != 0) {
        std::ignore = ::read(timer_.get(), &expiries, sizeof expiries);
    }
    return watched[0].revents != 0;
}

void BrokerLink::replace_socket(Descriptor socket) {
    const std::scoped_lock lock(socket_mutex_);
    socket_ = std::move(socket);
}

void BrokerLink::send(const Message& message) {
    const std::scoped_lock lock(socket_mutex_);
    // A message that is dropped could leave a kernel waiting for good, so start afresh.
    if (socket_ && !send_message(socket_, message)) {
        ::shutdown(socket_.get(), SHUT_RDWR);
    }
}

void BrokerLink::wake_at(Instant when) {
    const Duration since = when.time_since_epoch();
    const itimerspec setting{.it_value = {since / Seconds(1), (since % Seconds(1)).count()}};
    ::timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

} // namespace fathom::vfpga
