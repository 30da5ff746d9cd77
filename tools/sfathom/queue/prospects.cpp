// A pending job in words.
#include "tools/sfathom/queue/prospects.hpp"

#include "common/text.hpp"
#include "select/simulation/limits.hpp"
#include "tools/sfathom/queue/like_jobs.hpp"
#include "tools/sfathom/report/fields.hpp"
#include "tools/sfathom/report/times.hpp"

#include <algorithm>

namespace fathom::queue {
namespace {

using namespace std::chrono_literals;
using live::Change;
using live::PlannedJob;
using report::format_time;

// As the planner's rules have it.
constexpr double share_margin = 1.02;

// By a part of Slurm's reason. The first that matches counts.
constexpr std::pair<std::string_view, std::string_view> obstacles[] = {
    {"DependencyNever", "It depends on a job that did not end as required, so it will never start. "
                        "Cancel it, or change its dependency"},
    {"Dependency", "It waits for other jobs that it depends on"},
    {"JobHeldUser", "It is on hold, until its owner runs scontrol release"},
    {"JobHeld", "It is on hold, until an administrator releases it"},
    {"BeginTime", "It may not start before its begin time"},
    {"Reservation", "It waits for its reservation to begin, or to have room"},
    {"JobArrayTaskLimit", "As many tasks of its array are running as it allows at once"},
    {"PartitionDown", "Its partition is closed for now"},
    {"PartitionInactive", "Its partition is closed for now"},
    {"Partition", "It asks for more than its partition allows one job, or for less than it must"},
    {"PerJob", "It asks for more than one job may have. It cannot start until that is changed"},
    {"PerNode", "It asks for more than a job may have on one node"},
    {"Min", "It is outside a limit on the time used, or below the least size that is allowed"},
    {"PerUser",
     "Its owner's running jobs already have as much as one user may. Some must end first"},
    {"AssocMaxJobs", "Its owner already runs as many jobs as one user may. One must end first"},
    {"QOSGrp", "The running jobs of its QOS already have as much as that allows"},
    {"PerAccount", "Its account's running jobs already have as much as one account may"},
    {"AssocGrp", "Its account or its owner already uses as much as the site allows"},
    {"None", "The planner has yet to come to it"},
};

// No forecast is good to the second.
std::string roughly(Seconds length) {
    const Seconds unit = length < 1h ? 1min : length < 24h ? 5min : 60min;
    return format_span(std::max((length + unit / 2) / unit, Seconds::rep{1}) * unit);
}

std::string plain_name(const std::string& resource) {
    const auto [type, name] = split_once(resource, '/');
    if (type == "gres") {
        return name == "gpu" ? "GPUs" : fmt::format("{} devices", name);
    }
    if (!name.empty()) {
        return type == "license" ? fmt::format("{} licenses", name) : "burst buffer space";
    }
    return type == "cpu" ? "CPUs" : type == "mem" ? "memory" : "whole nodes";
}

std::string hindrance(const PlannedJob& job, const live::Plan& plan) {
    const live::Expectation& expected = job.expectation;
    if (expected.fits_nowhere && !expected.barrier.empty()) {
        return "Nodes that it needs are reserved again and again, and its time limit is longer "
               "than the gaps. It cannot start until that is changed.";
    }
    if (expected.fits_nowhere && simulation::is_modelled_limit(job.waits_for)) {
        return fmt::format("Even with nothing else running, it asks for more than the limits and "
                           "nodes allow. It cannot start until that is changed ({}).",
                           job.waits_for);
    }
    if (!job.is_eligible()) {
        const auto* known = std::ranges::find_if(obstacles, [&](const auto& obstacle) {
            return job.waits_for.find(obstacle.first) != std::string::npos;
        });
        return fmt::format("{} ({}).",
                           known != std::end(obstacles) ? known->second : "Slurm holds it back",
                           job.waits_for);
    }
    if (job.is_too_large) {
        return fmt::format("It needs more {} than its partition has in service.",
                           plain_name(job.waits_for));
    }
    if (expected.fits_nowhere) {
        return "Even with nothing else running, the nodes in service could not run it within its "
               "limits.";
    }
    if (expected.barrier_start && expected.barrier_end) {
        return fmt::format("{} nodes that it needs are set aside for {} until {}.",
                           *expected.barrier_start > now()
                               ? fmt::format("With its time limit it would not be done by {}. "
                                             "From then on,",
                                             format_time(*expected.barrier_start))
                               : "Some",
                           expected.barrier, format_time(*expected.barrier_end));
    }
    if (!expected.barrier.empty()) {
        return fmt::format("It has to wait until {} is over.", expected.barrier);
    }
    if (job.intent == live::Intent::start && plan.mode == "on") {
        return "There is room for it, and it is next.";
    }
    if (job.waits_for == "Priority") {
        return "There is room for it now, but starting it could delay jobs that are ahead of it.";
    }
    if (job.waits_for == "placement") {
        return "Enough is free in all, but not on nodes that suit it.";
    }
    return fmt::format("It needs more {} than {} free, so running jobs have to end first.",
                       plain_name(job.waits_for),
                       plain_name(job.waits_for).ends_with('s') ? "are" : "is");
}

std::string place_in_queue(const PlannedJob& job, const live::Plan& plan) {
    if (job.rank == 0) {
        return "";
    }
    const bool acts = plan.mode == "on";
    std::string text =
        fmt::format(" It is number {} in the queue", acts ? job.rank : job.stock_rank);
    text +=
        acts && job.rank != job.stock_rank
            ? fmt::format(", and would be number {} by Slurm's priorities alone.", job.stock_rank)
            : ".";
    if (is_over_share(job)) {
        text += fmt::format(" Its account has lately used {:.0f}% of its share, so accounts within "
                            "theirs go first.",
                            100 * *job.share_used);
    }
    return text;
}

std::vector<std::string> start_story(const PlannedJob& job) {
    const live::Expectation& expected = job.expectation;
    if (!expected.start || !expected.from || !expected.by) {
        const bool is_coming = job.is_eligible() && !expected.fits_nowhere && !job.is_too_large;
        return {is_coming ? "There is no forecast yet; ask again in some seconds."
                          : "That cannot be told before this changes."};
    }
    const Timestamp present = now();
    const auto wait = [&](Timestamp time) { return std::max(time - present, 0s); };
    std::string text = wait(*expected.start) < 1min
                           ? "Within a minute"
                           : fmt::format("In about {}, at {}", roughly(wait(*expected.start)),
                                         format_time(*expected.start));
    const std::string from = roughly(wait(*expected.from));
    const std::string by = roughly(wait(*expected.by));
    text += from == by ? "." : fmt::format("; likely in {} to {}.", from, by);
    if (job.overdue > present && job.overdue < expected.by) {
        text += fmt::format(" From {} on it goes before all jobs that the site ranks alike.",
                            format_time(*job.overdue));
    }
    return {text};
}

std::string likes_story(std::uint32_t completed, const std::string& most) {
    return completed > 0
               ? fmt::format("Your {} like it needed at most {}.", counted(completed, "job"), most)
               : "No job of yours like it is known to have completed, so be sure that this is "
                 "enough.";
}

std::string advice_story(const live::Advice& advice, const JobFacts& job, const LikeJobs& likes) {
    const std::string gain = fmt::format("would start it about {} sooner.", roughly(advice.gain));
    switch (advice.change) {
    case Change::limit:
        return fmt::format(
            "A time limit of {}{} {} {} You cannot raise it again.",
            format_span(Seconds(advice.amount)),
            advice.until ? fmt::format(", set by {},", format_time(*advice.until)) : "", gain,
            likes_story(likes.completed,
                        format_span(std::max(likes.longest, advice.longest_like))));
    case Change::nodes:
        return fmt::format("Running on {} {} It would run longer, but within its limit and memory. "
                           "Its script must not count on the old number.",
                           counted(advice.amount, "node"), gain);
    case Change::partition:
        return fmt::format("The partition {} {}", split_once(advice.setting, '=').second, gain);
    default:
        const auto size = [](std::uint64_t bytes) { return report::text_of(report::Bytes{bytes}); };
        return fmt::format(
            "{} of memory for each {} {} {}", size(advice.amount << 20U),
            advice.change == Change::memory ? "node" : "CPU", gain,
            likes_story(likes.completed, size(memory_needed(likes, job, advice).value_or(0))));
    }
}

// That which it is not too late for, with no gain beyond the wait that is left.
std::vector<live::Advice> timely_advice(const PlannedJob& job) {
    std::vector<live::Advice> timely;
    const Seconds left = job.expectation.start.value_or(Timestamp()) - now();
    for (const live::Advice& advice : job.expectation.advice) {
        if (left >= 1min && advice.until.value_or(Timestamp::max()) > now()) {
            timely.emplace_back(advice).gain = std::min(advice.gain, left);
        }
    }
    return timely;
}

// The id of an array would also change its tasks that are running.
std::string command_for(const PlannedJob& job, const live::Advice& advice) {
    const auto [label, throttle] = split_once(job.caption.label, '%');
    const std::string_view quote = label.find('[') != std::string_view::npos ? "'" : "";
    return fmt::format("scontrol update JobId={0}{1}{2}{0} {3}", quote, label,
                       throttle.empty() ? "" : "]", advice.setting);
}

} // namespace

bool is_over_share(const PlannedJob& job) {
    return job.share_used > share_margin;
}

std::string short_reason(const PlannedJob& job, const live::Plan& plan) {
    if (!job.is_eligible()) {
        return job.waits_for;
    }
    if (job.is_too_large) {
        return fmt::format("needs more {} than is up", job.waits_for);
    }
    if (!job.expectation.barrier.empty()) {
        return job.expectation.fits_nowhere
                   ? "too long for the gaps in a reservation"
                   : fmt::format("waits until after {}", job.expectation.barrier);
    }
    if (job.intent == live::Intent::start && !job.expectation.fits_nowhere) {
        return plan.mode == "on" ? "is starting" : "would start now";
    }
    const bool lacks_nodes = job.waits_for == "placement" || job.expectation.fits_nowhere;
    return fmt::format("waits for {}{}",
                       lacks_nodes                   ? "nodes that suit it"
                       : job.waits_for == "Priority" ? "its turn"
                                                     : job.waits_for,
                       job.intent == live::Intent::reserve ? ", with a reservation" : "");
}

std::vector<report::Topic> prospects_of(const PlannedJob& job, const JobFacts& facts,
                                        const live::Plan& plan) {
    std::vector<report::Topic> topics{{"Why", {hindrance(job, plan) + place_in_queue(job, plan)}},
                                      {"Start", start_story(job)}};
    report::Topic sooner{"Sooner"};
    const std::vector<live::Advice> timely = timely_advice(job);
    const bool shrinks = std::ranges::any_of(
        timely, [](const live::Advice& advice) { return advice.change != Change::partition; });
    const LikeJobs likes = shrinks ? like_jobs_of(facts) : LikeJobs();
    for (const live::Advice& advice : timely) {
        if (is_borne_out(likes, facts, advice)) {
            sooner.paragraphs.push_back(advice_story(advice, facts, likes));
            sooner.commands.push_back(command_for(job, advice));
        }
    }
    if (sooner.paragraphs.empty() && job.rank > 0 && job.expectation.start > now() + 5min) {
        sooner.paragraphs.emplace_back(
            job.expectation.advised
                ? "No small change to its request is both safe and sure to start it sooner."
                : "Changes to its request have not been tried out yet.");
    }
    if (!sooner.paragraphs.empty()) {
        topics.push_back(std::move(sooner));
    }
    return topics;
}

} // namespace fathom::queue
