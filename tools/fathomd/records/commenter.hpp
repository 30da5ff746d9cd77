// Passes each record's digest on to slurmctld, for AdminComment. It has a thread of its own, since
// it may have to wait for slurmdbd.
#pragma once

#include "common/slurm_conf.hpp"
#include "common/spool/admin_comments.hpp"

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
    struct Offer {
        AdminComment comment;
        Timestamp since;
    };
    // Both are by job id.
    using Offers = std::map<std::uint32_t, Offer>;
    using Comments = std::map<std::uint32_t, std::string>;

    void run(const std::stop_token& stop);
    // Of those jobs that the database shows.
    [[nodiscard]] Result<Comments> stored_comments(const Offers& offers) const;
    // Leaves in `offers` the jobs that it does not show.
    [[nodiscard]] Status pass_on(Offers& offers) const;

    Spool spool_;
    bool has_database_;
    std::mutex mutex_;
    std::condition_variable_any offered_;
    Offers waiting_;
    std::jthread thread_;
};

} // namespace fathom::daemon
