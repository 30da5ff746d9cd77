// How a batch job's standard error reaches fathomd, which writes the summary there. It travels as
// the descriptor that the job itself had, so nobody opens a path that the job named.
#pragma once

#include "common/spool/spool.hpp"

#include <span>

namespace fathom {

struct Parcel {
    std::string bytes;
    std::vector<Descriptor> files;
};

// Over a Unix datagram socket. Neither waits. A parcel holds up to two files and 256 bytes.
Status send_parcel(const Descriptor& socket, std::string_view bytes, std::span<const int> files);
std::optional<Parcel> receive_parcel(const Descriptor& socket);

// Its parcel holds the job's standard error, and a pipe that fathomd closes when it is done.
struct SummaryRequest {
    std::uint32_t job_id = 0;
    std::uint32_t uid = 0;
    Timestamp batch_start;
};

// Only the caller's account can send to it.
Result<Descriptor> listen_for_summaries(const Spool& spool);

// Waits a moment for fathomd, so that the summary is mostly there before the job is seen to end.
Status request_summary(const Spool& spool, const SummaryRequest& request, const Descriptor& errors);

std::optional<SummaryRequest> decode_request(std::string_view bytes);

} // namespace fathom
