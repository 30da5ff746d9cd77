// How a batch job's standard error reaches fathomd.
#include "common/spool/summary_request.hpp"

#include "common/folders.hpp"
#include "common/record/codec.hpp"
#include "common/socket.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace fathom {

FATHOM_FIELDS(SummaryRequest, it.job_id, it.uid, it.batch_start)

namespace {

constexpr std::size_t most_files = 2;
constexpr std::chrono::milliseconds longest_wait(30);

struct Control {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(most_files * sizeof(int))> bytes{};
};

Path socket_in(const Spool& spool) {
    return spool.summaries() / "socket";
}

} // namespace

Status send_parcel(const Descriptor& socket, std::string_view bytes, std::span<const int> files) {
    Control control;
    iovec data{const_cast<char*>(bytes.data()), bytes.size()};
    const msghdr message{.msg_iov = &data,
                         .msg_iovlen = 1,
                         .msg_control = control.bytes.data(),
                         .msg_controllen = CMSG_SPACE(files.size_bytes())};
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    *header = {CMSG_LEN(files.size_bytes()), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), files.data(), files.size_bytes());
    if (::sendmsg(socket.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0) {
        return fail_errno("cannot pass on the job's standard error");
    }
    return {};
}

std::optional<Parcel> receive_parcel(const Descriptor& socket) {
    Parcel parcel{std::string(256, '\0')};
    Control control;
    iovec data{parcel.bytes.data(), parcel.bytes.size()};
    msghdr message{.msg_iov = &data,
                   .msg_iovlen = 1,
                   .msg_control = control.bytes.data(),
                   .msg_controllen = control.bytes.size()};
    const ssize_t size = ::recvmsg(socket.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0) {
        return std::nullopt;
    }
    parcel.bytes.resize(size);
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
        std::vector<int> files((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
        std::memcpy(files.data(), CMSG_DATA(header), files.size() * sizeof(int));
        parcel.files = std::vector<Descriptor>(files.begin(), files.end());
    }
    return parcel;
}

Result<Descriptor> listen_for_summaries(const Spool& spool) {
    return make_folder(spool.summaries(), 0700).and_then([&] {
        ::unlink(socket_in(spool).c_str());
        return open_socket(socket_in(spool), SOCK_DGRAM, ::bind);
    });
}

Status request_summary(const Spool& spool, const SummaryRequest& request,
                       const Descriptor& errors) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        return fail_errno("cannot make a pipe");
    }
    const Descriptor done(ends[0]);
    const Status sent = [&, theirs = Descriptor(ends[1])] {
        return open_socket(socket_in(spool), SOCK_DGRAM, ::connect)
            .and_then([&](const Descriptor& socket) {
                return send_parcel(socket, encode(request), std::array{errors.get(), theirs.get()});
            });
    }();
    pollfd closed{done.get(), POLLIN};
    ::poll(&closed, 1, longest_wait.count());
    return sent;
}

std::optional<SummaryRequest> decode_request(std::string_view bytes) {
    return decode<SummaryRequest>(bytes);
}

} // namespace fathom
