// Passes each record's digest on to slurmctld, for AdminComment. It has a thread of its own, since
// it may have to wait for slurmdbd.
#pragma once

#include "common/record/admin_comments.hpp"
#include "common/slurm_conf.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace fathom::daemon {

class Commenter {
public:
    Commenter(Spool spool, const SlurmConf& conf);

    void offer(const JobRecord& record);

private:
    void run(const std::stop_token& stop);
    [[nodiscard]] Status pass_on(std::map<std::uint32_t, AdminComment> comments) const;

    Spool spool_;
    bool has_database_;
    bool jobs_are_private_;
    std::mutex mutex_;
    std::condition_variable_any offered_;
    std::map<std::uint32_t, AdminComment> waiting_; // by job id
    std::jthread thread_;
};

} // namespace fathom::daemon
