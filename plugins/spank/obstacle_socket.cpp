// Takes word of obstacles from programs that cannot reach the step's folder, as in a container that
// lacks it, and puts their notes there.
#include "common/text.hpp"
#include "plugins/spank/feature.hpp"
#include "spank/variance/probe/obstacle_note.hpp"

#include <algorithm>

namespace fathom::spank {
namespace {

// Each time, since the job could go on sending.
constexpr int most_notes = 1024;

Descriptor listener;

// Without the socket, the report only says less.
Status begin_step(Step& step) {
    if (!step.wants_variance || step.folder.empty()) {
        return {};
    }
    const variance::NoteAddress own(step.folder.c_str());
    const int on = 1;
    listener = Descriptor(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (::setsockopt(listener.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0 ||
        ::bind(listener.get(), reinterpret_cast<const sockaddr*>(&own.address), own.size) != 0) {
        listener = {};
    }
    return {};
}

// Nothing once none waits; an empty text for one from another user. The room for control data holds
// the sender's credentials alone, so the kernel drops any descriptors.
std::optional<std::string> receive_note(uid_t user) {
    std::string text(2 * variance::longest_program_name, '\0');
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
    iovec data{text.data(), text.size()};
    msghdr message{.msg_iov = &data,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
    const ssize_t size = ::recvmsg(listener.get(), &message, 0);
    if (size < 0) {
        return std::nullopt;
    }
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (header == nullptr || header->cmsg_type != SCM_CREDENTIALS) {
        return "";
    }
    ucred sender{};
    std::memcpy(&sender, CMSG_DATA(header), sizeof sender);
    return text.substr(0, sender.uid == user ? size : 0);
}

// The job chooses one of the known obstacles, and the text of a link that nobody follows.
Status end_task(Step& step) {
    for (int count = 0; listener && count < most_notes; ++count) {
        const auto note = receive_note(step.job.uid);
        if (!note) {
            break;
        }
        const auto [name, program] = split_once(*note, '/');
        const auto obstacle =
            std::ranges::find(variance::obstacles, name, &variance::Obstacle::name);
        if (obstacle != variance::obstacles.end() && program.find('/') == std::string_view::npos) {
            variance::note_in_folder(step.folder.c_str(), **obstacle,
                                     variance::ProgramName(program));
        }
    }
    return {};
}

const Registration
    registration({.order = Order::obstacles, .begin_step = begin_step, .end_task = end_task});

} // namespace
} // namespace fathom::spank
