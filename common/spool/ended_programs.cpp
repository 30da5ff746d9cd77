// What is kept of a step's ended programs is a run of frames, one for each file.
#include "common/spool/ended_programs.hpp"

#include "common/folders.hpp"
#include "common/record/codec.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fathom {

FATHOM_FIELDS(KeptFile, it.kind, it.bytes, it.identity)

namespace {

// Of one step. A file counts as a little more than its bytes, which also bounds their number.
constexpr std::uint64_t most_of_a_kind = std::uint64_t{32} << 20;
constexpr std::uint64_t extra_for_each = 2048;

// Empty while the file's program runs. A new file is empty until it has been locked.
std::string identity_if_ended(const StepFolder& folder, const std::string& name) {
    const auto file = folder.open(name);
    struct stat facts {};
    if (!file || ::fstat(file->get(), &facts) != 0 || facts.st_size == 0 || is_held(*file)) {
        return "";
    }
    return fmt::format("{} {}.{}", facts.st_ino, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
}

} // namespace

EndedPrograms::EndedPrograms(Path log) : log_(std::move(log)) {
    for (const KeptFile& file : kept()) {
        count_in(file);
    }
}

Status EndedPrograms::take(const StepFolder& folder, std::string_view prefix, std::size_t largest,
                           const Reduce& reduce) {
    for (const std::string& name : folder.list(prefix)) {
        const std::string identity = identity_if_ended(folder, name);
        if (identity.empty()) {
            continue;
        }
        // fathomd may have been killed before it could remove the file.
        if (!identities_.contains(identity)) {
            KeptFile file = reduce(folder.read(name, largest));
            file.identity = identity;
            if (Status done = keep(std::move(file)); !done) {
                return done;
            }
        }
        ::unlink((folder.path / name).c_str());
    }
    return {};
}

Status EndedPrograms::keep(KeptFile file) {
    const std::uint64_t used = size_of_kind_[file.kind];
    if (used > most_of_a_kind) {
        return {};
    }
    if (used + file.bytes.size() + extra_for_each > most_of_a_kind) {
        file.bytes.clear();
    }
    const auto log = open_file(log_, O_WRONLY | O_CREAT | O_APPEND, 0600);
    return log
        .and_then([&](const Descriptor& end) { return write_all(end, frame(encode(file)), log_); })
        .map([&] { count_in(file); });
}

void EndedPrograms::count_in(const KeptFile& file) {
    identities_.insert(file.identity);
    std::uint64_t& used = size_of_kind_[file.kind];
    used = file.bytes.empty() ? most_of_a_kind + 1 : used + file.bytes.size() + extra_for_each;
}

// A frame is torn only if its writing failed, and then its file was left for another try.
std::vector<KeptFile> EndedPrograms::kept() const {
    std::vector<KeptFile> files;
    const auto read = [&](std::string_view body) {
        auto file = decode<KeptFile>(body);
        if (file) {
            files.push_back(std::move(*file));
        }
        return file.has_value();
    };
    read_frames(read_file(log_, largest_store_file).value_or(""), log_, read, [](const auto&) {});
    return files;
}

std::uint64_t EndedPrograms::size() const {
    std::uint64_t sum = 0;
    for (const auto& [kind, used] : size_of_kind_) {
        sum += used;
    }
    return sum;
}

} // namespace fathom
