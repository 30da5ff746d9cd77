// The Priority* keys and SchedulerParameters.
#include "common/text.hpp"
#include "select/site/conf.hpp"
#include "select/text/lines.hpp"

namespace fathom::select {
namespace {

template <typename Number>
bool set_number(Number& number, std::string_view text) {
    const auto parsed = parse_number<std::uint32_t>(text);
    number = Number(parsed.value_or(0));
    return parsed.has_value();
}

bool set_time(Seconds& time, std::string_view text) {
    const auto parsed = parse_duration(text);
    time = parsed.value_or(time);
    return parsed.has_value();
}

bool set_priority(PrioritySettings& priority, const std::string& key, std::string_view value) {
    for (const auto& [name, weight] :
         {std::pair("priorityweightage", &priority.age_weight),
          std::pair("priorityweightassoc", &priority.association_weight),
          std::pair("priorityweightfairshare", &priority.fair_share_weight),
          std::pair("priorityweightjobsize", &priority.size_weight),
          std::pair("priorityweightpartition", &priority.partition_weight),
          std::pair("priorityweightqos", &priority.qos_weight)}) {
        if (key == name) {
            return set_number(*weight, value);
        }
    }
    for (const auto& [name, time] : {std::pair("prioritymaxage", &priority.max_age),
                                     std::pair("prioritydecayhalflife", &priority.half_life),
                                     std::pair("prioritycalcperiod", &priority.period)}) {
        if (key == name) {
            return set_time(*time, value);
        }
    }
    if (key == "prioritytype") {
        priority.is_multifactor = lowercase(value) == "priority/multifactor";
    } else if (key == "priorityflags") {
        priority.is_fair_tree = lowercase(value).find("no_fair_tree") == std::string::npos;
    }
    return true;
}

bool set_parameter(SchedulerSettings& scheduler, const std::string& key, std::string_view value) {
    for (const auto& [name, count] :
         {std::pair("default_queue_depth", &scheduler.default_queue_depth),
          std::pair("bf_max_job_test", &scheduler.bf_max_job_test),
          std::pair("bf_max_job_user", &scheduler.bf_max_job_user),
          std::pair("bf_job_part_count_reserve", &scheduler.bf_job_part_count_reserve)}) {
        if (key == name) {
            return set_number(*count, value);
        }
    }
    for (const auto& [name, time] :
         {std::pair("sched_interval", &scheduler.sched_interval),
          std::pair("bf_interval", &scheduler.bf_interval),
          std::pair("bf_resolution", &scheduler.bf_resolution),
          std::pair("bf_min_age_reserve", &scheduler.bf_min_age_reserve)}) {
        if (key == name) {
            return set_number(*time, value);
        }
    }
    return key != "bf_window" || set_time(scheduler.bf_window.emplace(), value);
}

} // namespace

Status read_scheduling(const SlurmConf& conf, Site& site) {
    for (const ConfLine& line : conf.lines) {
        for (const auto& [key, value] : line.pairs) {
            if (!set_priority(site.priority, lowercase(key), value)) {
                return fail("{}: {} cannot be {}", line.place, key, excerpt(value));
            }
        }
    }
    site.scheduler_parameters = conf.value_of("SchedulerParameters");
    for (const std::string_view word : split(site.scheduler_parameters, ",")) {
        const auto [key, value] = split_once(word, '=');
        if (!set_parameter(site.scheduler, lowercase(key), value)) {
            return fail("{} cannot be {}", key, excerpt(value));
        }
    }
    return {};
}

} // namespace fathom::select
