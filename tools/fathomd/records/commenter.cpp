// Passes each record's digest on to slurmctld, for AdminComment.
#include "tools/fathomd/records/commenter.hpp"

#include "common/process.hpp"
#include "common/record/wording.hpp"
#include "common/text.hpp"
#include "tools/fathomd/service.hpp"

#include <set>

namespace fathom::daemon {
namespace {

// Keeps sacct's command line short, and the wait for a slurmdbd that is down from filling memory.
constexpr std::size_t most_waiting = 8192;

} // namespace

Commenter::Commenter(Spool spool, const SlurmConf& conf)
    : spool_(std::move(spool)),
      has_database_(conf.value_of("AccountingStorageType").ends_with("slurmdbd")),
      jobs_are_private_(lowercase(conf.value_of("PrivateData")).find("job") != std::string::npos),
      thread_(std::bind_front(&Commenter::run, this)) {}

void Commenter::offer(const JobRecord& record) {
    const JobFacts& job = record.facts;
    const std::scoped_lock lock(mutex_);
    if (std::string text = comment_of(record);
        job.end && !text.empty() && waiting_.size() < most_waiting) {
        waiting_[job.key.job_id] = {job.key.job_id, job.submit, std::move(text)};
        offered_.notify_one();
    }
}

void Commenter::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (offered_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
        // One question to slurmdbd serves all the jobs of a second.
        offered_.wait_for(lock, stop, Seconds(1), [] { return false; });
        auto comments = std::exchange(waiting_, {});
        lock.unlock();
        if (const Status passed = without_exceptions([&] { return pass_on(std::move(comments)); });
            !passed) {
            log("AdminComment: " + passed.error().message);
        }
        lock.lock();
    }
}

// Some tools write their AdminComment straight into the database, where slurmctld does not see it.
Status Commenter::pass_on(std::map<std::uint32_t, AdminComment> comments) const {
    std::string jobs = "--jobs=";
    for (const auto& [job_id, comment] : comments) {
        jobs += fmt::format("{},", job_id);
    }
    jobs.pop_back();
    const auto listing = !has_database_
                             ? std::string()
                             : output_of({"sacct", "--allusers", "--allocations", "--noheader",
                                          "--parsable2", "--format=JobIDRaw,AdminComment", jobs});
    if (!listing) {
        return failure_of(listing);
    }
    std::set<std::uint32_t> seen;
    for (const auto line : split(*listing, "\n")) {
        const auto [id, old] = split_once(line, '|');
        const std::uint32_t job_id = parse_number<std::uint32_t>(id).value_or(0);
        seen.insert(job_id);
        if (!old.empty() && !is_safe_comment(old)) {
            comments.erase(job_id);
        }
    }
    Status passed;
    for (const auto& [job_id, comment] : comments) {
        const bool is_hidden = has_database_ && jobs_are_private_ && !seen.contains(job_id);
        passed = is_hidden
                     ? fail("under PrivateData=jobs, fathom_user has to be an operator in slurmdbd")
                     : leave_comment(spool_, comment);
    }
    return passed;
}

} // namespace fathom::daemon
