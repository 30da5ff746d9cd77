// Keeps lifts out of the requests that change a pending job. No exception gets past this file.
#include "plugins/slurm/job_updates.hpp"

#include "common/text.hpp"
#include "plugins/slurm/controller.hpp"

#include <cstdlib>
#include <set>

#include "plugins/slurm/internals.hpp"

extern "C" {
#include "src/slurmctld/proc_req.h"
#if FATHOM_SLURM_SINCE(26, 5)
#include "src/common/sluid.h"
#endif
}

namespace fathom::slurm {
namespace {

Priorities* guarded_priorities;
void (*stock_update)(slurm_msg_t*);

template <typename Work>
void logging_failure(Work work) noexcept {
    const Status status = without_exceptions([&] {
        work();
        return Status();
    });
    if (!status) {
        log_error(status.error().message);
    }
}

// Of "12", "12_4" or "12+1".
std::uint32_t leading_id(const char* text) {
    return text != nullptr ? std::strtoul(text, nullptr, 10) : 0;
}

std::uint32_t id_in(const job_desc_msg_t& request) {
#if FATHOM_SLURM_SINCE(26, 5)
    if (request.job_id_str != nullptr && *request.job_id_str == 's') {
        const job_record* job = find_sluid(str2sluid(request.job_id_str));
        return job != nullptr ? job->job_id : 0;
    }
#endif
    if (request.job_id_str != nullptr) {
        return leading_id(request.job_id_str);
    }
#if FATHOM_SLURM_SINCE(25, 11)
    const job_record* job = find_job(&request.step_id);
    return job != nullptr ? job->job_id : 0;
#else
    return request.job_id;
#endif
}

// Later releases also ask whether the caller holds the lock.
template <typename... Locked>
bool coordinates(bool (*ask)(void*, uid_t, char*, Locked...), uid_t user, char* account) {
    return ask(acct_db_conn, user, account, Locked(false)...);
}

// Nobody takes a job's lift away with a request that Slurm will refuse.
bool may_change(uid_t user, const job_record& job) {
    return job.user_id == user || validate_operator(user) ||
           coordinates(assoc_mgr_is_user_acct_coord, user, job.account);
}

class Change {
public:
    void add(job_record& job) {
        if (IS_JOB_PENDING((&job))) {
            guarded_priorities->begin_change(job);
            jobs_.push_back(job.job_id);
        }
    }

    void end() {
        for (const std::uint32_t job_id : jobs_) {
            guarded_priorities->end_change(job_id);
        }
    }

    [[nodiscard]] bool is_empty() const { return jobs_.empty(); }

private:
    std::vector<std::uint32_t> jobs_;
};

void begin_update(const slurm_msg_t& message, Change& change) {
    const Lock lock(Lock::Jobs::write);
    const std::uint32_t id = id_in(*static_cast<const job_desc_msg_t*>(message.data));
    job_record* named = find_job_record(id);
    if (id == 0 || (named != nullptr && !may_change(message.auth_uid, *named))) {
        return;
    }
    if (named != nullptr && named->array_job_id != id && named->het_job_id == 0) {
        change.add(*named);
        return;
    }
    // The tasks of an array outlast the record that has its id.
    const std::uint32_t whole = named != nullptr && named->het_job_id != 0 ? named->het_job_id : id;
    for_each<job_record>(job_list, [&](job_record& job) {
        if ((job.array_job_id == whole || job.het_job_id == whole) &&
            (named != nullptr || may_change(message.auth_uid, job))) {
            change.add(job);
        }
    });
}

// Slurm's handler takes the lock itself. Should backfill write a lift back just before, the second
// half takes it out again: an update derives nothing from a priority but that priority.
void serve_update(slurm_msg_t* message) {
    Change change;
    logging_failure([&] { begin_update(*message, change); });
    stock_update(message);
    if (!change.is_empty()) {
        const Lock lock(Lock::Jobs::write);
        logging_failure([&] { change.end(); });
    }
}

void note_top(const char* ids) {
    const auto named = split(ids, ",");
    if (const job_record* first = find_job_record(leading_id(ids))) {
        guarded_priorities->top_jobs().note(*first, std::set(named.begin(), named.end()).size());
    }
}

// In place of Slurm's handler, which only locks and logs, so that backfill cannot come in between.
void serve_top(slurm_msg_t* message) {
    auto* request = static_cast<top_job_msg_t*>(message->data);
    const uid_t user = message->auth_uid;
    const Lock lock(Lock::Jobs::write);
    Change change;
    logging_failure([&] {
        const bool is_operator = validate_operator(user);
        for_each<job_record>(job_list, [&](job_record& job) {
            if (is_operator || job.user_id == user) {
                change.add(job);
            }
            if (!is_operator && job.user_id == user) {
                guarded_priorities->top_jobs().begin_trade(job);
            }
        });
    });
#if FATHOM_SLURM_SINCE(24, 11)
    const int status = job_set_top(message, request, user, message->protocol_version);
#else
    const int status = job_set_top(request, user, message->conn_fd, message->protocol_version);
#endif
    logging_failure([&] {
        change.end();
        guarded_priorities->top_jobs().end_trades();
        if (status == SLURM_SUCCESS) {
            note_top(request->job_id_str);
        }
        log_info(
            fmt::format("top of {}: {}", text_of(request->job_id_str), slurm_strerror(status)));
    });
}

} // namespace

void guard_job_updates(Priorities& priorities) {
    if (guarded_priorities != nullptr) {
        return;
    }
    guarded_priorities = &priorities;
    // Slurm queues neither of them, so it calls their handlers with no lock held.
    for (slurmctld_rpc_t* request = slurmctld_rpcs; request->msg_type != 0; ++request) {
        if (request->msg_type == REQUEST_UPDATE_JOB) {
            stock_update = request->func;
            __atomic_store_n(&request->func, &serve_update, __ATOMIC_RELEASE);
        } else if (request->msg_type == REQUEST_TOP_JOB) {
            __atomic_store_n(&request->func, &serve_top, __ATOMIC_RELEASE);
        }
    }
}

} // namespace fathom::slurm
