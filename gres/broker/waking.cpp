// What wakes the services of fathomd that look after boards.
#include "gres/broker/waking.hpp"

#include "gres/channel.hpp"

#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

namespace fathom::vfpga {

StopSignal::StopSignal(const std::stop_token& stop)
    : event_(::eventfd(0, EFD_CLOEXEC)), callback_(stop, Raise{event_.get()}) {}

void StopSignal::Raise::operator()() const {
    ::eventfd_write(event, 1);
}

FolderWatch::FolderWatch(const Folders& folders, const std::stop_token& stop)
    : stop_(stop), events_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
    // If the host has run out of watches, the wait lasts its full time.
    ::inotify_add_watch(events_.get(), folders.tenants().c_str(), IN_MODIFY | IN_DELETE);
}

void FolderWatch::wait(Duration longest) const {
    std::array<pollfd, 2> watched{{{stop_.get(), POLLIN}, {events_.get(), POLLIN}}};
    const Instant began = Clock::now();
    wait_for_any(watched, began + longest);
    // A job that keeps writing to its page must not keep the service spinning.
    wait_for_any(std::span(watched).first(1), began + std::chrono::milliseconds(20));
    std::array<char, 1 << 16> ignored{};
    std::ignore = ::read(events_.get(), ignored.data(), ignored.size());
}

} // namespace fathom::vfpga
