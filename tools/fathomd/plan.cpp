// On the controller: publishes the planner's latest plan in the store, within PrivateData.
#include "common/folder_watch.hpp"
#include "common/folders.hpp"
#include "select/live/plan_store.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/site.hpp"
#include "tools/fathomd/store_access.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <map>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

// The files of single users are many and slow to write.
constexpr Seconds between_private_plans{5};

// Removes the files of the users who are not named.
Status publish_for_users(const Store& store, const std::map<std::string, live::Plan>& plans) {
    const Path folder = live::published_plan_folder(store.top());
    for (const std::string& name : names_in(folder).value_or(std::vector<std::string>())) {
        if (name != "summary" && name != "jobs" && !plans.contains(name)) {
            ::unlink((folder / name).c_str());
        }
    }
    for (const auto& [name, plan] : plans) {
        // One at a time, so that the records do not wait for all of them.
        auto written = store.lock().and_then([&](const Descriptor&) {
            return store.write_for(plan.jobs.front().user, folder / name, live::format_plan(plan));
        });
        if (!written) {
            return written;
        }
    }
    return {};
}

// Of the last plan that single users got.
struct ForUsers {
    Timestamp published;
    std::uint32_t newest_job = 0;
};

Status publish(const Store& store, live::Plan plan, ForUsers& for_users) {
    const Path folder = live::published_plan_folder(store.top());
    const bool is_private = plan.private_jobs || current_site().private_jobs;
    const auto write = [&](const char* name, mode_t mode) {
        return replace_file(folder / name, live::format_plan(plan), mode,
                            Durability::survives_kill);
    };
    auto written =
        make_folder(folder, 0751).and_then([&] { return write("jobs", is_private ? 0640 : 0644); });
    const std::vector<live::PlannedJob> jobs = std::exchange(plan.jobs, {});
    if (is_private) {
        // What is wanted of a resource can be one job's request.
        plan.resources.clear();
    }
    const bool is_due = std::chrono::abs(now() - for_users.published) >= between_private_plans;
    if (is_due) {
        for_users = {is_private ? now() : Timestamp(), plan.newest_job};
    }
    // A user with no file takes the summary to mean that none of these jobs is theirs.
    plan.newest_job = for_users.newest_job;
    written = written.and_then([&] { return write("summary", 0644); });
    if (!written || !is_due) {
        return written;
    }
    std::map<std::string, live::Plan> by_user;
    for (const live::PlannedJob& job : std::span(jobs).first(is_private ? jobs.size() : 0)) {
        by_user.try_emplace(std::to_string(job.user), plan).first->second.jobs.push_back(job);
    }
    return publish_for_users(store, by_user);
}

Status keep_publishing(const Settings& settings, const std::stop_token& stop) {
    const Path spooled = live::spooled_plan_path(settings);
    const FolderWatch watch(spooled.parent_path());
    remove_old_drafts(spooled.parent_path());
    ForUsers for_users;
    while (!stop.stop_requested()) {
        auto plan = live::read_plan_file(spooled);
        if (!plan && plan.error().code != ENOENT) {
            return failure_of(plan);
        }
        // An old plan is of a controller that has handed over, and must not replace the new one's.
        if (plan && plan->is_current(now())) {
            const auto work = [&](const Store& store) {
                return publish(store, std::move(*plan), for_users);
            };
            if (auto done = with_store(work); !done) {
                return done;
            }
        }
        watch.await(stop, 1h);
    }
    return {};
}

Result<Work> prepare(const Settings& settings, const Account& service) {
    const auto controller = find_account(current_site().slurm_user);
    if (!controller) {
        // Then slurmctld does not run on this host.
        return no_work;
    }
    const Path folder = live::spooled_plan_path(settings).parent_path();
    // A new plan takes the folder's group, through which fathomd reads it.
    return make_folder_of(controller->uid, service.gid, folder, S_ISGID | 0770).map([&] {
        return Work(std::bind_front(keep_publishing, settings));
    });
}

const Registration registration({"plan", prepare});

} // namespace
} // namespace fathom::daemon
