// Passes each record's digest on to slurmctld, for AdminComment.
#include "tools/fathomd/records/commenter.hpp"

#include "common/process.hpp"
#include "common/text.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/wording/wording.hpp"

namespace fathom::daemon {
namespace {

// Keeps sacct's command line short, and the wait for a slurmdbd that is down from filling memory.
constexpr std::size_t most_waiting = 8192;

// slurmdbd may hear of a job's end, or commit it, some seconds after Fathom.
constexpr Seconds database_patience{30};

} // namespace

Commenter::Commenter(Spool spool, const SlurmConf& conf)
    : spool_(std::move(spool)),
      has_database_(conf.value_of("AccountingStorageType").ends_with("slurmdbd")),
      thread_(std::bind_front(&Commenter::run, this)) {}

void Commenter::offer(const JobRecord& record) {
    const JobFacts& job = record.facts;
    const std::scoped_lock lock(mutex_);
    if (std::string text = comment_of(record);
        job.end && !text.empty() && waiting_.size() < most_waiting) {
        waiting_[job.key.job_id] = {{job.key.job_id, job.submit, std::move(text)}, now()};
        offered_.notify_one();
    }
}

void Commenter::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (offered_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
        // One question to slurmdbd serves all the jobs of a second.
        offered_.wait_for(lock, stop, Seconds(1), [] { return false; });
        Offers offers = std::exchange(waiting_, {});
        lock.unlock();
        const Status passed = without_exceptions([&] { return pass_on(offers); });
        if (!passed) {
            log("AdminComment: " + passed.error().message);
        }
        const auto given_up = std::erase_if(offers, [](const auto& entry) {
            return now() - entry.second.since > database_patience;
        });
        if (passed && given_up > 0) {
            log(fmt::format("AdminComment: sacct does not show {}; under PrivateData=jobs in "
                            "slurmdbd.conf, fathom_user has to be an operator",
                            counted(given_up, "job")));
        }
        lock.lock();
        waiting_.merge(offers);
    }
}

// Some tools write their AdminComment straight into the database, where slurmctld does not see it.
Result<Commenter::Comments> Commenter::stored_comments(const Offers& offers) const {
    Comments comments;
    if (!has_database_) {
        for (const auto& [job_id, offer] : offers) {
            comments.emplace(job_id, "");
        }
        return comments;
    }
    std::string jobs = "--jobs=";
    for (const auto& [job_id, offer] : offers) {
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

Status Commenter::pass_on(Offers& offers) const {
    return stored_comments(offers).and_then([&](const Comments& stored) {
        Status passed;
        for (const auto& [job_id, old] : stored) {
            const auto offer = offers.extract(job_id);
            if (passed && offer && (old.empty() || is_safe_comment(old))) {
                passed = leave_comment(spool_, offer.mapped().comment);
            }
        }
        return passed;
    });
}

} // namespace fathom::daemon
