// The Priority* keys of a slurm.conf.
#include "select/site/conf.hpp"
#include "select/site/inventory.hpp"
#include "select/site/tres.hpp"

namespace fathom::select {
namespace {

struct PriorityFlag {
    std::string_view name;
    bool PrioritySettings::*setting;
    bool value;
};

constexpr PriorityFlag priority_flags[] = {
    {"DEPTH_OBLIVIOUS", &PrioritySettings::is_depth_oblivious, true},
    {"DEPTH_OBLIVIOUS", &PrioritySettings::is_fair_tree, false},
    {"INCR_ONLY", &PrioritySettings::only_increases, true},
    {"MAX_TRES", &PrioritySettings::bills_largest, true},
    {"NO_FAIR_TREE", &PrioritySettings::is_fair_tree, false},
    {"NO_NORMAL_ALL", &PrioritySettings::normalizes_association, false},
    {"NO_NORMAL_ALL", &PrioritySettings::normalizes_partition, false},
    {"NO_NORMAL_ALL", &PrioritySettings::normalizes_qos, false},
    {"NO_NORMAL_ALL", &PrioritySettings::normalizes_tres, false},
    {"NO_NORMAL_ASSOC", &PrioritySettings::normalizes_association, false},
    {"NO_NORMAL_PART", &PrioritySettings::normalizes_partition, false},
    {"NO_NORMAL_QOS", &PrioritySettings::normalizes_qos, false},
    {"NO_NORMAL_TRES", &PrioritySettings::normalizes_tres, false},
    {"SMALL_RELATIVE_TO_TIME", &PrioritySettings::is_small_relative_to_time, true},
};

void read_priority_flags(Pairs& settings, Site& site) {
    for (const std::string_view word : split(settings.text({"PriorityFlags"}), ",")) {
        const auto is = [&](std::string_view name) { return equal_ignoring_case(word, name); };
        bool is_modelled = is("FAIR_TREE"); // the default
        for (const auto& [name, setting, value] : priority_flags) {
            if (is(name)) {
                site.priority.*setting = value;
                is_modelled = true;
            }
        }
        if (is_modelled) {
            continue;
        }
        leave_out(site, fmt::format("PriorityFlags={}", word.substr(0, 40)));
        const Pair& pair = *settings.take({"PriorityFlags"});
        if (pair.place == set_option && !is("ACCRUE_ALWAYS") && !is("CALCULATE_RUNNING") &&
            !is("MAX_TRES_GRES")) {
            settings.refuse({pair.key, word, pair.place}, "one of Slurm's flags");
        }
    }
}

} // namespace

void read_priority(Pairs& settings, Site& site) {
    using std::chrono::days;
    PrioritySettings& priority = site.priority;
    settings.choose({"PriorityType"}, priority.is_multifactor,
                    {{"priority/multifactor", true},
                     {"priority/basic", false},
                     {"multifactor", true},
                     {"basic", false}});
    for (const auto& [key, number] :
         {std::pair("PriorityWeightAge", &priority.age_weight),
          std::pair("PriorityWeightAssoc", &priority.association_weight),
          std::pair("PriorityWeightFairshare", &priority.fair_share_weight),
          std::pair("PriorityWeightJobSize", &priority.size_weight),
          std::pair("PriorityWeightPartition", &priority.partition_weight),
          std::pair("PriorityWeightQOS", &priority.qos_weight),
          std::pair("FairShareDampeningFactor", &priority.dampening)}) {
        if (const auto count = settings.count({key})) {
            *number = static_cast<double>(*count);
        }
    }
    priority.dampening = std::max(priority.dampening, 1.0);
    priority.tres_weights = weights_in(settings, "PriorityWeightTRES", site);
    settings.read({"PriorityMaxAge"}, priority.max_age);
    settings.read({"PriorityDecayHalfLife"}, priority.half_life);
    settings.read({"PriorityCalcPeriod"}, priority.period);
    if (priority.period == Seconds(0)) {
        settings.refuse(*settings.take({"PriorityCalcPeriod"}), "a minute or more");
    }
    settings.read({"PriorityFavorSmall"}, priority.favors_small);
    settings.choose<Seconds>({"PriorityUsageResetPeriod"}, priority.reset_period,
                             {{"NONE", days(0)},
                              {"NOW", days(0)},
                              {"DAILY", days(1)},
                              {"WEEKLY", days(7)},
                              {"MONTHLY", days(30)},
                              {"QUARTERLY", days(91)},
                              {"YEARLY", days(365)}});
    read_priority_flags(settings, site);
}

} // namespace fathom::select
