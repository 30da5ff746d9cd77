// Answers slurmctld's calls, and keeps the planner's thread.
#include "common/record/spool.hpp"
#include "plugins/select/allocation_hook.hpp"
#include "plugins/slurm/controller.hpp"
#include "plugins/slurm/endings.hpp"

#include <atomic>
#include <thread>

namespace fathom::slurm {
namespace {

Endings& endings = *new Endings;
Settings& settings = *new Settings;
std::atomic<bool> running;

void keep_records() {
    while (!is_stopping()) {
        const Status status = without_exceptions([] {
            Settings current;
            {
                const Lock lock(Lock::Jobs::read);
                endings.sweep();
                current = settings;
            }
            Status spooled;
            for (const JobFacts& job : endings.take()) {
                spooled = spool_job(current, job, std::nullopt);
            }
            return spooled;
        });
        if (!status) {
            log_error(status.error().message);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    running = false;
}

} // namespace

void on_configured() {
    const auto parsed = parse_settings(scheduler_parameters());
    for (const std::string& problem : parsed.problems) {
        log_error(problem);
    }
    settings = parsed.settings;
    for (const auto& hook : planner::allocation_hooks()) {
        if (hook.configure != nullptr) {
            hook.configure(settings);
        }
    }
    if (!running.exchange(true)) {
        std::thread(keep_records).detach();
    }
}

bool on_job_test(const JobTest& test, const std::function<bool()>& stock) {
    for (const auto& hook : planner::allocation_hooks()) {
        if (hook.mask != nullptr) {
            hook.mask(test);
        }
    }
    bool granted = stock();
    for (const auto& hook : planner::allocation_hooks()) {
        if (granted && hook.pick != nullptr && test.purpose == JobTest::Purpose::start) {
            granted = hook.pick(test);
        }
    }
    return granted;
}

void on_job_end(job_record* job) {
    endings.note(*job);
}

} // namespace fathom::slurm
