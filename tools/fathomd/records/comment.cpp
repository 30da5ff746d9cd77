// On each controller: passes the digests in the store on to slurmctld, for AdminComment. Either
// controller may have merged a record, and either may be in charge, so each gets them all.
#include "common/folders.hpp"
#include "common/process.hpp"
#include "common/spool/admin_comments.hpp"
#include "common/text.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/site.hpp"
#include "tools/fathomd/store_access.hpp"
#include "tools/wording/wording.hpp"

#include <map>
#include <set>

namespace fathom::daemon {
namespace {

// Keeps sacct's command line short.
constexpr std::size_t most_waiting = 8192;

// slurmdbd may hear of a job's end, or commit it, some seconds after Fathom.
constexpr Seconds database_patience{30};

// Long enough for a backup to take over. By default slurmctld forgets a job after five minutes.
constexpr std::chrono::minutes comment_lifetime{15};

class Commenter {
public:
    Status look() {
        const Site site = current_site();
        if (!site.settings.admin_comment) {
            return {};
        }
        const Spool spool(site.settings.spool);
        const Status gathered = with_store([&](const Store& store) {
            // A slurmctld that stands by takes none.
            if (std::chrono::abs(now() - cleared_) > std::chrono::minutes(1)) {
                cleared_ = now();
                remove_old_files(spool.comments(), comment_lifetime);
                remove_old_files(store.comments(), comment_lifetime);
            }
            return gather(store);
        });
        return waiting_.empty() ? gathered : pass_on(spool, site.has_database);
    }

private:
    struct Offer {
        AdminComment comment;
        Timestamp since;
    };
    using Comments = std::map<std::uint32_t, std::string>; // by job id

    Status gather(const Store& store) {
        return names_in(store.comments()).map([&](const std::vector<std::string>& names) {
            std::set<std::string> seen;
            for (const std::string& name : names) {
                const bool is_new = !seen_.contains(name);
                if (is_new && waiting_.size() >= most_waiting) {
                    continue;
                }
                if (auto comment = is_new ? read_comment(store.comments() / name) : std::nullopt) {
                    waiting_[comment->job_id] = {*comment, now()};
                }
                seen.insert(name);
            }
            seen_ = std::move(seen);
        });
    }

    // Of those jobs that the database shows. Some tools write their AdminComment straight into it,
    // where slurmctld does not see it.
    [[nodiscard]] Result<Comments> stored_comments(bool has_database) const {
        Comments comments;
        if (!has_database) {
            for (const auto& [job_id, offer] : waiting_) {
                comments.emplace(job_id, "");
            }
            return comments;
        }
        std::string jobs = "--jobs=";
        for (const auto& [job_id, offer] : waiting_) {
            jobs += fmt::format("{},", job_id);
        }
        jobs.pop_back();
        return output_of({"sacct", "--allusers", "--allocations", "--noheader", "--parsable2",
                          "--format=JobIDRaw,AdminComment", jobs})
            .map([&](const std::string& listing) {
                for (const auto line : split(listing, "\n")) {
                    const auto [id, comment] = split_once(line, '|');
                    comments[parse_number<std::uint32_t>(id).value_or(0)] += comment;
                }
                return comments;
            });
    }

    Status pass_on(const Spool& spool, bool has_database) {
        const auto stored = stored_comments(has_database);
        if (!stored) {
            return failure_of(stored);
        }
        for (const auto& [job_id, old] : *stored) {
            const auto offer = waiting_.extract(job_id);
            if (offer && (old.empty() || is_safe_comment(old))) {
                if (auto left = leave_comment(spool.comments(), offer.mapped().comment); !left) {
                    return left;
                }
            }
        }
        const auto given_up = std::erase_if(waiting_, [](const auto& entry) {
            return now() - entry.second.since > database_patience;
        });
        if (given_up > 0) {
            log(fmt::format("AdminComment: sacct does not show {}; under PrivateData=jobs in "
                            "slurmdbd.conf, fathom_user has to be an operator",
                            counted(given_up, "job")));
        }
        return {};
    }

    std::set<std::string> seen_;
    std::map<std::uint32_t, Offer> waiting_; // by job id
    Timestamp cleared_;
};

// After an error it starts anew, from all that the store holds.
Status keep_commenting(const std::stop_token& stop) {
    Commenter commenter;
    return each_second(stop, [&] { return commenter.look(); });
}

Result<Work> prepare_commenting(const Settings&, const Account&) {
    return current_site().is_controller ? keep_commenting : no_work;
}

const Registration commenting({"AdminComment", prepare_commenting});

} // namespace
} // namespace fathom::daemon
