// The host's spool: a file for each few pieces, until fathomd has shipped it.
#include "common/spool/spool.hpp"

#include "common/folders.hpp"
#include "common/record/schema.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fathom {
namespace {

// The tally file has one byte for each block that waits. Writers append to it and look at its
// size, which bounds the spool without a lock or a listing.
constexpr std::uint64_t block_size = 4096;

constexpr std::size_t batch_bytes = std::size_t{16} << 20;
constexpr std::size_t batch_pieces = 8192;

std::uint64_t blocks_for(std::size_t bytes) {
    return (bytes + block_size - 1) / block_size;
}

} // namespace

Status Spool::create(const Account& service, uid_t controller) const {
    // New pieces take the folder's group, through which fathomd reads them.
    return make_folder_of(controller, service.gid, pieces(), S_ISGID | 0770)
        .and_then([&] { return open_file(tally(), O_CREAT | O_WRONLY, 0600); })
        .and_then([&](const Descriptor&) { return give(controller, service.gid, tally(), 0660); })
        .and_then([&] { return make_folder_of(controller, service.gid, comments(), 0770); })
        .and_then([&] { return make_folder_of(service.uid, service.gid, ended(), 0700); })
        .and_then(
            [&] { return make_folder_of(service.uid, service.gid, claim().parent_path(), 0755); })
        .and_then([&] { return make_folder_of(service.uid, service.gid, steps(), 0711); });
}

std::uint64_t Spool::bytes_waiting() const {
    struct stat facts {};
    return ::stat(tally().c_str(), &facts) == 0 ? facts.st_size * block_size : 0;
}

Status Spool::add(std::span<const Piece> some) const {
    const std::string bytes = frame(encode(some));
    const auto count = open_file(tally(), O_WRONLY | O_APPEND);
    if (!count) {
        return fail("{}; has fathomd run on this host?", count.error().message);
    }
    if (bytes_waiting() + bytes.size() > capacity) {
        return fail("{} is full; is fathomd running, and can it reach the store?",
                    pieces().native());
    }
    // No fsync: a slow disk must not delay a job or slurmctld.
    return replace_file(pieces() / unique_name(), bytes, 0640, Durability::survives_kill)
        .and_then(
            [&] { return write_all(*count, std::string(blocks_for(bytes.size()), '.'), tally()); });
}

Result<bool> Spool::ship(const std::function<Status(std::string_view)>& deliver,
                         const Warn& warn) const {
    const auto names = names_in(pieces());
    if (!names) {
        return failure_of(names);
    }
    std::string batch;
    std::vector<Path> taken;
    std::uint64_t blocks = 0;
    while (taken.size() < std::min(names->size(), batch_pieces) && batch.size() < batch_bytes) {
        const Path& path = taken.emplace_back(pieces() / (*names)[taken.size()]);
        const auto bytes = read_file(path, capacity);
        if (!bytes) {
            return failure_of(bytes);
        }
        blocks += blocks_for(bytes->size());
        // A power cut can leave a piece torn, and a torn piece could hold frames of a job's making.
        if (is_one_frame(*bytes)) {
            batch += *bytes;
        } else {
            warn(fmt::format("{}: dropped a damaged piece", path.native()));
        }
    }
    if (auto delivered = batch.empty() ? Status() : deliver(batch); !delivered) {
        return failure_of(delivered);
    }
    for (const Path& path : taken) {
        ::unlink(path.c_str());
    }
    // Starting again from zero at each empty spool keeps races with writers from adding up.
    const std::uint64_t waiting = bytes_waiting() / block_size;
    const bool emptied = taken.size() == names->size();
    if (waiting > 0) {
        std::filesystem::resize_file(tally(), emptied ? 0 : waiting - std::min(waiting, blocks));
    }
    return !taken.empty();
}

} // namespace fathom
