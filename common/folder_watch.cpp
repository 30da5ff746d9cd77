// Waits for work without polling.
#include "common/folder_watch.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>

namespace fathom {

void await_input(const Descriptor& source, const std::stop_token& stop,
                 std::chrono::milliseconds at_most) {
    const Descriptor stopped(::eventfd(0, EFD_CLOEXEC));
    const std::stop_callback wake(stop, [&] { ::eventfd_write(stopped.get(), 1); });
    std::array<pollfd, 2> sources{{{source.get(), POLLIN}, {stopped.get(), POLLIN}}};
    ::poll(sources.data(), sources.size(), static_cast<int>(at_most.count()));
}

FolderWatch::FolderWatch(const Path& folder, std::uint32_t events)
    : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
    add(folder, events);
}

void FolderWatch::add(const Path& folder, std::uint32_t events) const {
    ::inotify_add_watch(events_.get(), folder.c_str(), events);
}

bool FolderWatch::await(const std::stop_token& stop, std::chrono::milliseconds at_most) const {
    await_input(events_, stop, at_most);
    std::array<char, 65536> events{};
    bool happened = false;
    while (::read(events_.get(), events.data(), events.size()) > 0) {
        happened = true;
    }
    return happened;
}

} // namespace fathom
