// On the controllers: closes what was published before job ids became private. Whoever wrote it, a
// planner or a node, may be down.
#include "tools/fathomd/privacy.hpp"

#include "gres/status.hpp"
#include "select/live/plan_store.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/site.hpp"
#include "tools/fathomd/store_access.hpp"

#include <sys/stat.h>

namespace fathom::daemon {
namespace {

Status keep_closing(const std::stop_token& stop) {
    using Clock = std::chrono::steady_clock;
    Clock::time_point due;
    const auto look = [&](const Store& store) {
        if (!are_jobs_private(store)) {
            due = {};
        } else if (Clock::now() >= due) {
            due = Clock::now() + vfpga::status_heartbeat;
            ::chmod((live::published_plan_folder(store.top()) / "jobs").c_str(), 0640);
            return vfpga::hide_job_ids(store.top());
        }
        return Status();
    };
    return each_second(stop, [&] { return with_store(look); });
}

Result<Work> prepare_closing(const Settings&, const Account&) {
    return current_site().is_controller ? keep_closing : no_work;
}

const Registration closing({"privacy", prepare_closing});

} // namespace

bool are_jobs_private(const Store& store) {
    if (current_site().private_jobs) {
        return true;
    }
    const auto plan = live::read_plan_summary(store.top());
    return plan && plan->private_jobs && plan->is_current(now());
}

} // namespace fathom::daemon
