// SchedulerType and SchedulerParameters, Fathom's own among them.
#include "common/settings.hpp"
#include "select/site/conf.hpp"
#include "select/site/inventory.hpp"
#include "select/text/lines.hpp"

namespace fathom::select {
namespace {

constexpr std::int64_t minutes_in_30_days = std::int64_t{30} * 24 * 60;

// Slurm puts its default in place of a value that is out of range, and runs on.
std::optional<std::int64_t> parameter(Pairs& words, std::string_view name, std::int64_t least,
                                      std::int64_t most, Site& site) {
    const Pair* pair = words.take({name});
    if (pair == nullptr) {
        return std::nullopt;
    }
    const auto number = parse_number<std::int64_t>(pair->value);
    if (number && *number >= least && *number <= most) {
        return number;
    }
    if (pair->place == set_option) {
        words.refuse(*pair, fmt::format("a whole number from {} to {}", least, most));
    }
    leave_out(site, fmt::format("{}={}, which is out of range", name, excerpt(pair->value)));
    return std::nullopt;
}

void read_depths(Pairs& words, Site& site) {
    struct Depth {
        std::string_view name;
        std::size_t SchedulerSettings::*setting;
        std::int64_t least;
        std::int64_t most;
    };
    for (const auto& [name, setting, least, most] : std::initializer_list<Depth>{
             {"default_queue_depth", &SchedulerSettings::default_queue_depth, 0, INT32_MAX},
             {"partition_job_depth", &SchedulerSettings::partition_job_depth, 0, INT32_MAX},
             {"bf_max_job_test", &SchedulerSettings::bf_max_job_test, 1, 1'000'000},
             {"bf_max_job_user", &SchedulerSettings::bf_max_job_user, 0, 1'000'000},
             {"bf_max_job_part", &SchedulerSettings::bf_max_job_part, 0, 1'000'000},
             {"bf_max_job_assoc", &SchedulerSettings::bf_max_job_assoc, 0, 1'000'000},
             {"bf_max_job_start", &SchedulerSettings::bf_max_job_start, 0, 10'000},
             {"bf_job_part_count_reserve", &SchedulerSettings::bf_job_part_count_reserve, 0,
              100'000}}) {
        if (const auto depth = parameter(words, name, least, most, site)) {
            site.scheduler.*setting = static_cast<std::size_t>(*depth);
        }
    }
    site.scheduler.bf_min_prio_reserve = static_cast<std::uint32_t>(
        parameter(words, "bf_min_prio_reserve", 0, UINT32_MAX, site).value_or(0));
}

void read_intervals(Pairs& words, Site& site) {
    SchedulerSettings& scheduler = site.scheduler;
    const auto read = [&](std::string_view name, Seconds& time, int least, std::int64_t most) {
        time = Seconds(parameter(words, name, least, most, site).value_or(time.count()));
    };
    if (words.text({"sched_interval"}) == "-1") {
        leave_out(site, "sched_interval=-1");
    } else {
        read("sched_interval", scheduler.sched_interval, 0, INT32_MAX);
    }
    if (words.text({"bf_interval"}) == "-1") {
        scheduler.backfills = false;
    } else {
        // No Slurm backfills at each event, but --set may ask what that would bring.
        const Pair* interval = words.take({"bf_interval"});
        read("bf_interval", scheduler.bf_interval,
             interval != nullptr && interval->place == set_option ? 0 : 1, 10'800);
    }
    read("bf_resolution", scheduler.bf_resolution, 1, 3600);
    read("bf_min_age_reserve", scheduler.bf_min_age_reserve, 0, 60 * minutes_in_30_days);
    if (const auto window = parameter(words, "bf_window", 1, minutes_in_30_days, site)) {
        scheduler.bf_window = std::chrono::minutes(*window);
    }
}

Status check_own_parameters(std::string_view words, const Site& site) {
    const auto [own, problems] = parse_settings(words);
    if (!problems.empty()) {
        return fail("{}: {}", set_option, problems.front());
    }
    for (const std::string& name : own.partitions) {
        if (position_of(site.partitions, name) == none) {
            return fail("{}: fathom_partitions names {}, which is no partition of the site",
                        set_option, excerpt(name));
        }
    }
    return {};
}

Status read_own_parameters(const Pair& given, std::string_view amendments, Site& site) {
    site.scheduler_parameters = given.value;
    if (!amendments.empty()) {
        site.scheduler_parameters += fmt::format(",{}", amendments);
    }
    site.managed = parse_settings(site.scheduler_parameters).settings.partitions;
    if (lowercase(amendments).find("fathom_mode") != std::string::npos) {
        return fail(
            "{}: fathom_mode changes nothing here, since the policy backfill is stock Slurm "
            "and the others are Fathom switched on",
            set_option);
    }
    if (given.place == set_option) {
        return check_own_parameters(site.scheduler_parameters, site);
    }
    for (const std::string& problem : parse_settings(given.value).problems) {
        leave_out(site, fmt::format("a faulty setting ({})", problem));
    }
    return check_own_parameters(amendments, site);
}

ConfLine slurms_words(std::string_view parameters, std::string_view place) {
    ConfLine line{.place = std::string(place)};
    const std::vector<std::string> partitions = parse_settings(parameters).settings.partitions;
    for (const std::string_view word : split(parameters, ", ")) {
        const bool is_partition = std::ranges::count(partitions, word) > 0 && !is_parameter(word);
        if (!lowercase(word).starts_with("fathom") && !is_partition) {
            line.pairs.emplace_back(split_once(word, '='));
        }
    }
    return line;
}

} // namespace

Status read_schedulers(Pairs& settings, std::string_view amendments, Site& site) {
    SchedulerSettings& scheduler = site.scheduler;
    settings.choose({"SchedulerType"}, scheduler.backfills,
                    {{"sched/backfill", true},
                     {"sched/builtin", false},
                     {"backfill", true},
                     {"builtin", false}});
    const Pair* line = settings.take({"SchedulerParameters"});
    const Pair given = line != nullptr ? *line : Pair();
    ConfLine amended = slurms_words(amendments, set_option);
    std::ranges::reverse(amended.pairs);
    const ConfLine original = slurms_words(given.value, given.place);
    auto words = pairs_of(amended, Scope::parameter, site);
    const auto others = pairs_of(original, Scope::parameter, site);
    if (!words || !others) {
        return failure_of(words ? others : words);
    }
    words->add(*others);
    read_depths(*words, site);
    read_intervals(*words, site);
    for (const auto& [name, is_on] :
         {std::pair("bf_licenses", &scheduler.bf_licenses),
          std::pair("assoc_limit_stop", &scheduler.assoc_limit_stop),
          std::pair("preempt_youngest_first", &site.preemption.youngest_first)}) {
        *is_on = words->take({name}) != nullptr || *is_on;
    }
    name_unread(*words, "", site);
    return words->status().and_then([&] { return read_own_parameters(given, amendments, site); });
}

} // namespace fathom::select
