// slurmctld itself: its locks, log, configuration and main scheduler.
#include "plugins/slurm/controller.hpp"

#include <algorithm>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

slurmctld_lock_t locks_for(Lock::Jobs jobs) {
    return {.conf = READ_LOCK,
            .job = jobs == Lock::Jobs::write ? WRITE_LOCK : READ_LOCK,
            .node = READ_LOCK,
            .part = READ_LOCK,
            .fed = NO_LOCK};
}

void log_at(log_level_t level, std::string_view message) {
    log_var(level, "fathom: %.*s", static_cast<int>(message.size()), message.data());
}

} // namespace

void log_error(std::string_view message) noexcept {
    log_at(LOG_LEVEL_ERROR, message);
}

void log_info(std::string_view message) noexcept {
    log_at(LOG_LEVEL_INFO, message);
}

Lock::Lock(Jobs jobs) : jobs_(jobs) {
    lock_slurmctld(locks_for(jobs_));
}

Lock::~Lock() {
    unlock_slurmctld(locks_for(jobs_));
}

Configuration configuration() {
    return {text_of(slurm_conf.sched_params), text_of(slurm_conf.state_save_location),
            (slurm_conf.private_data & PRIVATE_DATA_JOBS) != 0,
            (slurm_conf.private_data & PRIVATE_DATA_USAGE) != 0,
            (slurm_conf.private_data & (PRIVATE_DATA_NODES | PRIVATE_DATA_PARTITIONS)) != 0};
}

std::string_view release() {
    return SLURM_VERSION_STRING;
}

bool is_stopping() {
    return slurmctld_config.shutdown_time != 0;
}

bool has_changed_since(Timestamp time) {
    return std::max({last_job_update, last_node_update, last_part_update}) >=
           time.time_since_epoch().count();
}

void request_scheduling() {
    schedule(false);
}

} // namespace fathom::slurm
