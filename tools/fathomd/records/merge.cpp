// On slurmctld's hosts: merges what all hosts have shipped. Compute nodes are spared the analysis.
#include "common/folder_watch.hpp"
#include "common/folders.hpp"
#include "common/slurm_conf.hpp"
#include "common/store/merger.hpp"
#include "common/text.hpp"
#include "spank/shmem/usage.hpp"
#include "spank/variance/analysis.hpp"
#include "tools/fathomd/records/commenter.hpp"
#include "tools/fathomd/service.hpp"

#include <algorithm>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

// slurmctld's own test of whether it may run here.
bool is_controller(const SlurmConf& conf) {
    const std::string host = host_name();
    return std::ranges::any_of(conf.lines, [&](const ConfLine& line) {
        return std::ranges::any_of(
            std::array{"SlurmctldHost", "ControlMachine", "BackupController"},
            [&](const char* key) {
                const auto names = split(line.find(key).value_or(""), "(,");
                return std::ranges::any_of(names, [&](std::string_view name) {
                    return name == host || name == split_once(host, '.').first ||
                           name == "localhost";
                });
            });
    });
}

void analyse(StepRecord& step, const StepOnNode& place, std::span<const NodeProfile> nodes) {
    std::vector<std::string> profiles;
    std::vector<ShmemUse> uses;
    for (const NodeProfile& node : nodes) {
        profiles.push_back(node.variance);
        if (node.shmem) {
            uses.push_back(*node.shmem);
        }
    }
    // One job's profile must not hold up the records of all others.
    const Status analysed = without_exceptions([&] {
        if (!uses.empty()) {
            step.shmem = shmem::combine(uses);
        }
        if (place.wants_variance) {
            step.variance = variance::analyse(profiles);
        }
        return Status();
    });
    if (!analysed) {
        step.variance = {.not_profiled = "the analysis failed: " + analysed.error().message};
    }
}

Status keep_merging(const Settings& settings, const SlurmConf& conf, const std::stop_token& stop) {
    Merger merger{.store = Store(settings.store), .analyse = analyse, .warn = log};
    std::optional<Commenter> commenter;
    if (settings.admin_comment) {
        merger.changed =
            std::bind_front(&Commenter::offer, &commenter.emplace(Spool(settings.spool), conf));
    }
    if (auto created = merger.store.create(); !created) {
        return created;
    }
    const FolderWatch watch(merger.store.incoming());
    Timestamp last_sweep = now();
    while (!stop.stop_requested()) {
        const auto began = std::chrono::steady_clock::now();
        const auto merged = merger.merge_incoming(now());
        if (!merged) {
            return failure_of(merged);
        }
        if (now() - last_sweep >= 30s) {
            last_sweep = now();
            if (auto swept = merger.sweep(last_sweep); !swept) {
                return swept;
            }
        }
        if (!*merged) {
            watch.await(stop, 250ms);
        } else if (const auto took = std::chrono::steady_clock::now() - began; took > 50ms) {
            // Under load, letting pieces gather makes for fewer and cheaper passes.
            std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(took, 250ms));
        }
    }
    return {};
}

Result<Work> prepare_merging(const Settings& settings, const Account&) {
    return read_conf(slurm_conf_path()).map([&](const SlurmConf& conf) -> Work {
        if (!is_controller(conf)) {
            return no_work;
        }
        return std::bind_front(keep_merging, settings, conf);
    });
}

const Registration merging({"merging", prepare_merging});

} // namespace
} // namespace fathom::daemon
