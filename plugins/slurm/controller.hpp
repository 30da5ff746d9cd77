// slurmctld itself: its locks, log, configuration and main scheduler.
#pragma once

#include "common/files.hpp"
#include "common/time.hpp"

#include <string>
#include <string_view>

namespace fathom::slurm {

void log_error(std::string_view message) noexcept;
void log_info(std::string_view message) noexcept;

// Holds slurmctld's locks on its configuration, jobs, nodes and partitions. Slurm holds them
// already when it calls the select plugin.
class Lock {
public:
    enum class Jobs { read, write };

    explicit Lock(Jobs jobs);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

private:
    Jobs jobs_;
};

struct Configuration {
    std::string scheduler_parameters;
    Path state_folder;
    bool private_jobs = false;    // PrivateData=jobs
    bool private_usage = false;   // PrivateData=usage
    bool private_machine = false; // PrivateData=nodes or partitions
};

// Needs a lock.
Configuration configuration();

// The release that the plugin was built for, such as "22.05.8".
std::string_view release();

// Whether slurmctld is shutting down, or handing over to the primary controller.
bool is_stopping();

// Whether a job, node or partition has changed in that second or since. Needs no lock.
bool has_changed_since(Timestamp time);

// Wakes the main scheduler, which keeps to its own sched_min_interval.
void request_scheduling();

} // namespace fathom::slurm
