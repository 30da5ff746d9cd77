// On each node: turns the files that tasks left in their step's folder into a piece of the record.
#include "common/folder_watch.hpp"
#include "common/folders.hpp"
#include "common/spool/step_handover.hpp"
#include "spank/shmem/usage.hpp"
#include "spank/variance/analysis.hpp"
#include "tools/fathomd/service.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <thread>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t largest_profile = std::size_t{64} << 20;

// Of the ended programs of all steps. Further files stay in their folders, where each rank bounds
// its own.
constexpr std::uint64_t most_kept = std::uint64_t{256} << 20;

struct WatchedStep {
    Timestamp due; // its next report
    EndedPrograms ended;
    bool has_warned = false;
};

using WatchedSteps = std::map<std::string, WatchedStep>; // by the name of the folder

// A running step is looked at ever more rarely, so that a long one costs its node next to nothing.
Timestamp next_look(Timestamp start, Timestamp last_look) {
    return last_look + std::clamp<Seconds>((last_look - start) / 4, 5s, 10min);
}

Result<NodeProfile> profile_of(const StepFolder& folder) {
    NodeProfile profile{.node = folder.step.node, .complete = !folder.running};
    if (folder.step.wants_variance) {
        profile.variance = variance::collect_profile(folder);
    }
    if (folder.step.wants_shmem) {
        profile.shmem = shmem::collect_use(folder);
    }
    if (profile.variance.size() > largest_profile) {
        return fail("the profile is larger than {} bytes", largest_profile);
    }
    return profile;
}

Status collect(const Spool& spool, WaitingFolder waiting, const EndedPrograms& ended) {
    NodeStep& step = waiting.step;
    waiting.folder.kept = ended.kept();
    if (auto profile = without_exceptions([&] { return profile_of(waiting.folder); })) {
        step.profile = std::move(*profile);
    } else {
        log(fmt::format("job {}: {}", step.place.job.job_id, profile.error().message));
        step.profile = variance::without_profile(step.place, profile.error().message);
    }
    return spool.add(piece_of(std::move(step)));
}

void take_ended_programs(const StepFolder& folder, WatchedStep& watched) {
    const Status taken = without_exceptions([&] {
        return variance::take_ended_programs(folder, watched.ended).and_then([&] {
            return shmem::take_ended_programs(folder, watched.ended);
        });
    });
    if (!taken && !std::exchange(watched.has_warned, true)) {
        log(fmt::format("job {}: {}", folder.step.job.job_id, taken.error().message));
    }
}

// Also forgets the steps that are gone, as all are after a reboot.
void keep_watching(const Spool& spool, const std::vector<WaitingFolder>& folders,
                   WatchedSteps& steps) {
    WatchedSteps present;
    for (const WaitingFolder& waiting : folders) {
        const std::string name = waiting.folder.path.filename();
        const Timestamp start = waiting.step.facts.start;
        if (!present.insert(steps.extract(name)).inserted) {
            present.emplace(
                name, WatchedStep{next_look(start, start), EndedPrograms(spool.ended() / name)});
        }
    }
    steps = std::move(present);
    for (const std::string& name : names_in(spool.ended()).value_or(std::vector<std::string>())) {
        if (!steps.contains(name)) {
            ::unlink((spool.ended() / name).c_str());
        }
    }
}

// Gives the time of the next report that is due.
Result<Timestamp> look_at_steps(const Spool& spool, const FolderWatch& watch, WatchedSteps& steps) {
    const auto folders = waiting_folders(spool, log);
    if (!folders) {
        return failure_of(folders);
    }
    keep_watching(spool, *folders, steps);
    std::uint64_t kept = 0;
    for (const auto& [name, watched] : steps) {
        kept += watched.ended.size();
    }
    Timestamp wake = now() + 1min;
    for (const WaitingFolder& waiting : *folders) {
        const Path& path = waiting.folder.path;
        WatchedStep& watched = steps.at(path.filename());
        // A mapped file is closed when its program ends.
        watch.add(path, IN_CLOSE_WRITE);
        if (kept < most_kept) {
            take_ended_programs(waiting.folder, watched);
        }
        if (!waiting.folder.running) {
            if (auto collected = collect(spool, waiting, watched.ended); !collected) {
                return failure_of(collected);
            }
            remove_step_folder(path);
            continue;
        }
        if (watched.due <= now()) {
            watched.due = next_look(waiting.step.facts.start, now());
            // While the store is out of reach, the spool's room is for final results.
            if (spool.bytes_waiting() < Spool::capacity / 16) {
                collect(spool, waiting, watched.ended).or_else([](const Error& error) {
                    log(error.message);
                });
            }
        }
        wake = std::min(wake, watched.due);
    }
    return wake;
}

Status keep_collecting(const Spool& spool, const std::stop_token& stop) {
    // A step's folder is made after its note, and is then given to fathomd.
    const FolderWatch watch(spool.steps(), IN_MOVED_TO | IN_ATTRIB);
    WatchedSteps steps;
    for (bool was_woken = false; !stop.stop_requested();) {
        const auto wake = look_at_steps(spool, watch, steps);
        if (!wake) {
            return failure_of(wake);
        }
        // The kernel tells of a file's closing before it lifts the lock, hence a second look. The
        // pause lets a pool of programs end together.
        was_woken = watch.await(stop, was_woken ? 1s : std::max<Seconds>(*wake - now(), 1s));
        std::this_thread::sleep_for(10ms);
    }
    return {};
}

Result<Work> prepare_collecting(const Settings& settings, const Account&) {
    return std::bind_front(keep_collecting, Spool(settings.spool));
}

const Registration collecting({"collecting", prepare_collecting});

} // namespace
} // namespace fathom::daemon
