// On each node: turns the files that tasks left in their step's folder into a piece of the record.
#include "common/folder_watch.hpp"
#include "common/spool/step_handover.hpp"
#include "spank/shmem/usage.hpp"
#include "spank/variance/analysis.hpp"
#include "tools/fathomd/service.hpp"

#include <algorithm>
#include <map>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t largest_profile = std::size_t{64} << 20;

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

Status collect(const Spool& spool, const WaitingFolder& waiting) {
    NodeStep step = waiting.step;
    if (auto profile = without_exceptions([&] { return profile_of(waiting.folder); })) {
        step.profile = std::move(*profile);
    } else {
        log(fmt::format("job {}: {}", step.place.job.job_id, profile.error().message));
    }
    return spool.add(piece_of(std::move(step)));
}

Status keep_collecting(const Spool& spool, const std::stop_token& stop) {
    const FolderWatch watch(spool.steps());
    std::map<Path, Timestamp> looks_due;
    while (!stop.stop_requested()) {
        const auto folders = waiting_folders(spool, log);
        if (!folders) {
            return failure_of(folders);
        }
        Timestamp wake = now() + 1min;
        for (const WaitingFolder& waiting : *folders) {
            const Path& path = waiting.folder.path;
            const Timestamp start = waiting.step.facts.start;
            Timestamp& due = looks_due.try_emplace(path, next_look(start, start)).first->second;
            if (!waiting.folder.running) {
                if (auto collected = collect(spool, waiting); !collected) {
                    return collected;
                }
                remove_step_folder(path);
                looks_due.erase(path);
                continue;
            }
            if (due <= now()) {
                due = next_look(start, now());
                // While the store is out of reach, the spool's room is for final results.
                if (spool.bytes_waiting() < Spool::capacity / 16) {
                    collect(spool, waiting).or_else([](const Error& error) { log(error.message); });
                }
            }
            wake = std::min(wake, due);
        }
        watch.await(stop, std::max<Seconds>(wake - now(), 1s));
    }
    return {};
}

Result<Work> prepare_collecting(const Settings& settings, const Account&) {
    return std::bind_front(keep_collecting, Spool(settings.spool));
}

const Registration collecting({"collecting", prepare_collecting});

} // namespace
} // namespace fathom::daemon
