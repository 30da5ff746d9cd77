// The pending jobs that the caller may see and has asked for.
#include "tools/sfathom/queue/pending.hpp"

#include "common/account.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "select/live/plan_store.hpp"
#include "tools/sfathom/report/site.hpp"

#include <unistd.h>

#include <algorithm>
#include <random>

namespace fathom::queue {
namespace {

// As much as a pattern looks at.
JobFacts ids_of(const live::PlannedJob& job) {
    const std::string_view label = job.caption.label;
    const auto number = [](std::string_view text) {
        return parse_number<std::uint32_t>(text).value_or(0);
    };
    JobFacts facts{.key = {.job_id = job.id}};
    if (const auto [array, tasks] = split_once(label, '_'); !tasks.empty()) {
        facts.array_job_id = number(array);
        facts.array_task_id = number(tasks);
        facts.array_tasks = tasks.starts_with('[') ? tasks.substr(1, tasks.size() - 2) : "";
    } else if (const auto [leader, offset] = split_once(label, '+'); !offset.empty()) {
        facts.het_job_id = number(leader);
        facts.het_job_offset = number(offset);
    }
    return facts;
}

Status add_from_squeue(const Filter& filter, std::vector<live::PlannedJob>& jobs) {
    // squeue escapes nothing, so the separator is one that no job's name can hold.
    const std::string separator = fmt::format("<{:x}>", std::random_device()());
    std::vector<std::string> command{
        "squeue", "--noheader", "--states=PENDING",
        fmt::format("--format=%A{0}%U{0}%r{0}%i{0}%j{0}%u{0}%a{0}%P{0}%q{0}", separator)};
    if (!filter.job_list.empty()) {
        command.push_back("--jobs=" + filter.job_list);
    }
    const auto output = output_of(command);
    if (!output) {
        return failure_of(output);
    }
    std::set<std::uint32_t> planned;
    for (const live::PlannedJob& job : jobs) {
        planned.insert(job.id);
    }
    std::string_view rest = *output;
    const auto next = [&] {
        const std::string field(rest.substr(0, rest.find(separator)));
        rest.remove_prefix(std::min(rest.size(), field.size() + separator.size()));
        return field == "(null)" ? "" : field;
    };
    while (const auto id = parse_number<std::uint32_t>(trim(next()))) {
        live::PlannedJob job{.id = *id,
                             .user = parse_number<std::uint32_t>(next()).value_or(0),
                             .waits_for = next(),
                             .caption = {0, next(), next(), next(), next(), next(), next()}};
        if (!planned.contains(job.id)) {
            jobs.push_back(std::move(job));
        }
    }
    return {};
}

Status add_user(std::string_view name, Filter& filter) {
    const auto account = find_account(std::string(name));
    const auto uid = account ? account->uid : parse_number<uid_t>(name);
    if (!uid) {
        return failure_of(account);
    }
    filter.users.insert(*uid);
    return {};
}

} // namespace

Result<Filter> Filter::parse(const cli::Arguments& arguments) {
    Filter filter;
    for (const auto& [flag, list] : arguments.flags) {
        if (flag == "me") {
            filter.users.insert(::getuid());
        } else if (flag == "jobs") {
            filter.job_list.append(filter.job_list.empty() ? "" : ",").append(list);
        }
        for (const std::string_view word : split(list, ", ")) {
            if (flag == "partition" || flag == "partitions") {
                filter.partitions.emplace(word);
            } else if (flag == "account" || flag == "qos") {
                (flag == "qos" ? filter.qos : filter.accounts).insert(lowercase(word));
            } else if (const Status added = flag == "user" ? add_user(word, filter) : Status();
                       !added) {
                return failure_of(added);
            }
        }
    }
    if (!arguments.has("jobs")) {
        return filter;
    }
    return report::parse_job_patterns(filter.job_list).map([&](const auto& patterns) {
        for (const report::JobPattern& pattern : patterns) {
            filter.highest_id = std::max(filter.highest_id, pattern.job_id);
        }
        filter.jobs = report::JobList(patterns);
        return std::move(filter);
    });
}

bool Filter::passes(const live::PlannedJob& job) const {
    const auto has = [](const auto& set, const auto& item) {
        return set.empty() || set.contains(item);
    };
    const auto is_wanted = [&](std::string_view name) {
        return has(partitions, std::string(name));
    };
    return has(users, job.user) && has(accounts, lowercase(job.caption.account)) &&
           has(qos, lowercase(job.caption.qos)) &&
           (partitions.empty() ||
            std::ranges::any_of(split(job.caption.partition, ","), is_wanted)) &&
           (job_list.empty() || jobs.names(ids_of(job)));
}

Result<live::Plan> current_plan(const Store& store) {
    auto plan = live::read_plan(store.top());
    if (!plan) {
        return fail("there is no plan: {}", plan.error().message);
    }
    if (!plan->is_current(now()) || plan->has_stopped) {
        return fail("the last plan is {} old", format_duration(now() - plan->date));
    }
    if (!plan->problem.empty() || plan->mode == "off") {
        return fail("the planner is off: {}",
                    plan->problem.empty() ? "fathom_mode=off" : plan->problem);
    }
    return plan;
}

Result<live::Plan> pending_jobs(const Filter& filter) {
    auto current = report::open_site_store().and_then(
        [](const report::SiteStore& site) { return current_plan(site.store); });
    live::Plan plan = current ? std::move(*current) : live::Plan();
    if (!current || filter.highest_id > plan.newest_job) {
        if (const Status added = add_from_squeue(filter, plan.jobs); !added) {
            return failure_of(added);
        }
    }
    if (!current) {
        report::warn(current.error().message + "; these are Slurm's reasons (see sfathom check)");
    }
    std::erase_if(plan.jobs, [&](const live::PlannedJob& job) { return !filter.passes(job); });
    std::ranges::sort(plan.jobs, {}, [](const live::PlannedJob& job) {
        return std::pair(job.rank > 0 ? job.rank : UINT32_MAX, job.id);
    });
    return plan;
}

} // namespace fathom::queue
