// Beside each step's folder lie notes that the job cannot touch: FOLDER.running, which slurmstepd
// keeps locked, and then FOLDER.ended.
#include "common/spool/step_handover.hpp"

#include "common/access.hpp"
#include "common/folders.hpp"
#include "common/record/schema.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fathom {
namespace {

constexpr std::size_t largest_note = std::size_t{1} << 20;

Path note_of(Path folder, const char* state) {
    return folder.replace_extension(state);
}

// Names the open folder itself, whatever has become of its path.
Path pinned(const Descriptor& folder) {
    return fmt::format("/proc/self/fd/{}", folder.get());
}

// Gives the note locked, and readable by fathomd alone.
Result<Descriptor> write_note(const Path& path, const NodeStep& step, const struct stat& owner) {
    const Path draft = path.parent_path() / ("." + path.filename().native());
    auto file = open_file(draft, O_CREAT | O_EXCL | O_WRONLY, 0600);
    if (!file) {
        return file;
    }
    Status written = write_all(*file, frame(encode(step)), path);
    if (written && (::fchown(file->get(), owner.st_uid, owner.st_gid) != 0 ||
                    ::flock(file->get(), LOCK_EX | LOCK_NB) != 0 ||
                    ::rename(draft.c_str(), path.c_str()) != 0)) {
        written = fail_errno("cannot write {}", path.native());
    }
    if (!written) {
        ::unlink(draft.c_str());
        return failure_of(written);
    }
    return file;
}

std::optional<NodeStep> read_note(const Path& path, const Warn& warn) {
    std::optional<NodeStep> step;
    const auto read = [&](std::string_view body) {
        step = decode<NodeStep>(body);
        return step.has_value();
    };
    if (const auto bytes = read_file(path, largest_note); bytes && is_one_frame(*bytes)) {
        read_frames(*bytes, path, read, warn);
    }
    return step;
}

bool is_locked(const Path& note) {
    const auto file = open_file(note, O_RDONLY);
    return file && is_held(*file);
}

} // namespace

std::string program_of(const StepFacts& step) {
    return step.step_id == batch_step ? "the batch script" : step.name;
}

Result<LentFolder> LentFolder::create(const Spool& spool, const NodeStep& step) {
    struct stat service {};
    if (::stat(spool.steps().c_str(), &service) != 0) {
        return fail_errno("fathomd has not run on this node: {}", spool.steps().native());
    }
    if (spool.bytes_waiting() > Spool::capacity / 2) {
        return fail("this node's records cannot reach the store");
    }
    LentFolder lent;
    lent.path_ = spool.steps() / fmt::format("{}-{}", step.place.job.job_id, unique_name());
    // The note comes first, so that no folder is ever without one.
    auto lock = write_note(note_of(lent.path_, "running"), step, service);
    if (!lock) {
        return failure_of(lock);
    }
    lent.lock_ = std::move(*lock);
    ::mkdir(lent.path_.c_str(), 0700);
    lent.folder_ = Descriptor(::open(lent.path_.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!lent.folder_ || ::fchown(lent.folder_.get(), service.st_uid, service.st_gid) != 0) {
        return fail_errno("cannot create {}", lent.path_.native());
    }
    return let_user_write_in(pinned(lent.folder_), step.place.job.uid, service.st_uid).map([&] {
        return std::move(lent);
    });
}

Status LentFolder::hand_over(const NodeStep& step) const {
    struct stat service {};
    if (::fchmod(folder_.get(), 0700) != 0 || ::fstat(folder_.get(), &service) != 0) {
        return fail_errno("cannot close {}", path_.native());
    }
    return write_note(note_of(path_, "ended"), step, service).map([](const Descriptor&) {});
}

Result<std::vector<WaitingFolder>> waiting_folders(const Spool& spool, const Warn& warn) {
    const auto names = names_in(spool.steps());
    if (!names) {
        return failure_of(names);
    }
    std::vector<WaitingFolder> waiting;
    for (const std::string& name : *names) {
        if (!name.ends_with(".running")) {
            continue;
        }
        const Path note = spool.steps() / name;
        const Path folder = note_of(note, "");
        // In this order, since slurmstepd writes the second note before it lets go of the first.
        const bool held = is_locked(note);
        auto step = read_note(note_of(folder, "ended"), warn);
        const bool running = held && !step;
        step = step ? step : read_note(note, warn);
        if (step) {
            waiting.push_back({*step,
                               {step->place, running, folder, program_of(step->facts),
                                step->facts.wait_status != 0}});
        } else {
            warn(fmt::format("{}: dropped a step with a damaged note", note.native()));
            remove_step_folder(folder);
        }
    }
    return waiting;
}

void remove_step_folder(const Path& folder) {
    // The note goes first: with only half of its files, the step must not be collected again.
    ::unlink(note_of(folder, "running").c_str());
    ::unlink(note_of(folder, "ended").c_str());
    ::unlink(note_for_user(folder).c_str());
    ::chmod(folder.c_str(), 0700);
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
}

} // namespace fathom
