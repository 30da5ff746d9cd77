// On slurmctld's hosts: merges what all hosts have shipped. Compute nodes are spared the analysis.
#include "common/folder_watch.hpp"
#include "common/spool/admin_comments.hpp"
#include "common/store/merger.hpp"
#include "spank/shmem/usage.hpp"
#include "spank/variance/analysis.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/site.hpp"
#include "tools/fathomd/store_access.hpp"

#include <algorithm>
#include <thread>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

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

void offer_comment(const Store& store, const Warn& warn, const JobRecord& record) {
    const JobFacts& job = record.facts;
    if (std::string text = comment_of(record); job.end && !text.empty()) {
        leave_comment(store.comments(), {job.key.job_id, job.submit, std::move(text)})
            .or_else([&](const Error& error) { warn(error.message); });
    }
}

// Says whether there was anything to merge.
Result<bool> merge_in(const StoreFolder& folder, bool sweeps) {
    Merger merger{.store = folder.pinned(), .analyse = analyse, .warn = folder.respelling(log)};
    if (current_site().settings.admin_comment) {
        merger.changed = std::bind_front(offer_comment, merger.store, merger.warn);
    }
    const auto pass = [&] {
        return (sweeps ? merger.sweep(now()) : Status()).and_then([&] {
            return merger.merge_incoming(now());
        });
    };
    return without_exceptions(pass).map_error(
        [&](const Error& error) { return folder.respelled(error); });
}

Status keep_merging(const std::stop_token& stop) {
    const auto watch = open_store().map(
        [](const StoreFolder& folder) { return FolderWatch(folder.pinned().incoming()); });
    if (!watch) {
        return failure_of(watch);
    }
    auto last_sweep = std::chrono::steady_clock::now();
    while (!stop.stop_requested()) {
        const auto began = std::chrono::steady_clock::now();
        const bool sweeps = began - last_sweep >= 30s;
        last_sweep = sweeps ? began : last_sweep;
        const auto merged = open_store().and_then(
            [&](const StoreFolder& folder) { return merge_in(folder, sweeps); });
        if (!merged) {
            return failure_of(merged);
        }
        if (!*merged) {
            watch->await(stop, 250ms);
        } else if (const auto took = std::chrono::steady_clock::now() - began; took > 50ms) {
            // Under load, letting pieces gather makes for fewer and cheaper passes.
            std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(took, 250ms));
        }
    }
    return {};
}

Result<Work> prepare_merging(const Settings&, const Account&) {
    return current_site().is_controller ? keep_merging : no_work;
}

const Registration merging({"merging", prepare_merging});

} // namespace
} // namespace fathom::daemon
