// The cluster-wide settings: the fathom_* words of SchedulerParameters in slurm.conf.
#include "common/settings.hpp"

#include "common/slurm_conf.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace fathom {
namespace {

constexpr std::array<std::string_view, 3> mode_names{"off", "advise", "on"};
constexpr std::array<std::string_view, 3> sharing_names{"user", "account", "all"};

template <typename Choice>
bool choose(Choice& choice, std::span<const std::string_view> names, std::string_view value) {
    const auto found = std::ranges::find(names, lowercase(value));
    if (found != names.end()) {
        choice = static_cast<Choice>(found - names.begin());
    }
    return found != names.end();
}

bool set_path(Path& path, std::string_view value) {
    if (value.starts_with('/')) {
        path = value;
    }
    return value.starts_with('/');
}

// A duration above zero, or the word that stands for none.
bool set_period(std::optional<Seconds>& period, std::string_view none, std::string_view value) {
    const auto parsed = parse_duration(value);
    const bool valid = parsed ? *parsed > Seconds::zero() : equal_ignoring_case(value, none);
    if (valid) {
        period = parsed;
    }
    return valid;
}

// A bare number is minutes to Slurm's time limits, months to slurmdbd's Purge settings, and days to
// most admins. To Slurm, 24:00 is 24 minutes.
bool set_retention(Settings& settings, std::string_view value) {
    if (const auto period = parse_period(value); period > Seconds::zero()) {
        settings.retention = period;
        return true;
    }
    if (!set_period(settings.retention, "forever", value)) {
        return false;
    }
    if (settings.retention && value.find('-') == std::string_view::npos &&
        std::ranges::count(value, ':') < 2) {
        settings.retention.reset();
        settings.retention_doubt =
            fmt::format("fathom_retention={0} has no clear unit; write {1}-0 for days, or name the "
                        "unit, as in {1}hours",
                        value, split_once(value, ':').first);
    }
    return true;
}

// Slurm finds its own parameters by substring, so no name here may contain one of them.
constexpr Setting table[] = {
    {"fathom_mode", "off|advise|on", "advise",
     "Whether the planner only keeps records, also plans and advises, or orders the queue.",
     [](Settings& settings, std::string_view value) {
         return choose(settings.mode, mode_names, value);
     }},
    {"fathom_policy", "plan|mrsch", "plan", "The scheduling policy.",
     [](Settings& settings, std::string_view value) {
         const std::string name = lowercase(value);
         const bool valid = name == "plan" || name == "mrsch";
         if (valid) {
             settings.policy = name;
         }
         return valid;
     }},
    {"fathom_partitions", "NAME[:NAME]...", "",
     "The partitions whose queues Fathom orders, with colons or commas. All of them by default.",
     [](Settings& settings, std::string_view value) {
         const auto names = split(value, ":");
         settings.partitions.assign(names.begin(), names.end());
         return true;
     }},
    {"fathom_max_wait", "auto|TIME", "auto",
     "The eligible wait by which a job goes first. With auto it is derived from history.",
     [](Settings& settings, std::string_view value) {
         return set_period(settings.max_wait, "auto", value);
     }},
    {"fathom_model", "/FILE", "",
     "A model from sfathom train, in place of the one that ships with Fathom.",
     [](Settings& settings, std::string_view value) {
         return value.empty() || set_path(settings.model, value);
     }},
    {"fathom_store", "/FOLDER", "/var/lib/fathom",
     "Where job records are kept. All hosts share this folder.",
     [](Settings& settings, std::string_view value) { return set_path(settings.store, value); }},
    {"fathom_spool", "/FOLDER", "/var/spool/fathom",
     "Where records wait on each host. This folder must be local.",
     [](Settings& settings, std::string_view value) { return set_path(settings.spool, value); }},
    {"fathom_user", "NAME", "fathom", "The account that fathomd runs as, and that owns the store.",
     [](Settings& settings, std::string_view value) {
         if (!value.empty()) {
             settings.user = value;
         }
         return !value.empty();
     }},
    {"fathom_retention", "forever|PERIOD", "forever",
     "How long after a job's end sfathom prune keeps its record, such as 90days or 90-0.",
     set_retention},
    {"fathom_admin_comment", "on|off", "off",
     "Whether a digest of each record goes to the job's AdminComment.",
     [](Settings& settings, std::string_view value) {
         const auto wanted = parse_switch(value);
         settings.admin_comment = wanted.value_or(false);
         return wanted.has_value();
     }},
    {"fathom_board_sharing", "user|account|all", "user",
     "Whose jobs may share one FPGA board. Tenants of a board are not securely isolated.",
     [](Settings& settings, std::string_view value) {
         return choose(settings.board_sharing, sharing_names, value);
     }},
    {"fathom_image_wait", "TIME", "10:00",
     "How long a job may be passed over for jobs whose FPGA image is already loaded.",
     [](Settings& settings, std::string_view value) {
         const auto wait = parse_duration(value);
         settings.image_wait = wait.value_or(settings.image_wait);
         return wait.has_value();
     }},
};

bool is_run_together(std::string_view word) {
    const std::string lower = lowercase(trim(word));
    return std::ranges::any_of(table, [&](const Setting& setting) {
        return lower.find(std::string(setting.name) + '=', 1) != std::string::npos;
    });
}

// A comma ends a setting, but Slurm's own lists of partitions have commas. A word of Slurm's that
// is taken for a partition here does no harm, as there is none of that name.
bool may_be_a_partition(std::string_view word) {
    const std::string lower = lowercase(word);
    return !lower.empty() && lower.find('=') == std::string::npos && !lower.starts_with("bf_") &&
           !lower.starts_with("fathom_") && lower != "defer" && lower != "defer_batch";
}

} // namespace

std::span<const Setting> setting_table() {
    return table;
}

std::string_view name_of(Mode mode) {
    return mode_names[static_cast<std::size_t>(mode)];
}

ParsedSettings parse_settings(std::string_view scheduler_parameters) {
    ParsedSettings parsed;
    for (const Setting& setting : table) {
        setting.apply(parsed.settings, setting.default_value);
    }
    std::set<std::string_view> retentions;
    bool lists_partitions = false;
    for (const auto word : split(scheduler_parameters, ",")) {
        if (lists_partitions && may_be_a_partition(trim(word))) {
            const auto names = split(trim(word), ":");
            parsed.settings.partitions.insert(parsed.settings.partitions.end(), names.begin(),
                                              names.end());
            continue;
        }
        const auto [typed, value] = split_once(trim(word), '=');
        const std::string name = lowercase(trim(typed));
        lists_partitions = name == "fathom_partitions" && !trim(value).empty();
        // Slurm would find its own after any separator, so an admin may well have used another.
        if (is_run_together(word)) {
            parsed.problems.push_back(fmt::format("'{}' needs a comma before each setting", word));
            continue;
        }
        if (!name.starts_with("fathom")) {
            continue;
        }
        if (name == "fathom_retention") {
            retentions.insert(trim(value));
        }
        const auto* setting = std::ranges::find(table, name, &Setting::name);
        if (setting == std::end(table)) {
            parsed.problems.push_back(
                fmt::format("{} is not a setting; see fathom.conf(5)", typed));
        } else if (!setting->apply(parsed.settings, trim(value))) {
            parsed.problems.push_back(
                fmt::format("{} takes {}, not '{}'", setting->name, setting->form, value));
        }
    }
    if (retentions.size() > 1) {
        parsed.settings.retention.reset();
        parsed.settings.retention_doubt = "fathom_retention is set more than once; keep one";
    }
    if (!parsed.problems.empty()) {
        parsed.settings.mode = Mode::off;
    }
    return parsed;
}

ParsedSettings settings_in(const SlurmConf& conf) {
    ParsedSettings parsed = parse_settings(conf.value_of("SchedulerParameters"));
    parsed.settings.cluster = lowercase(conf.value_of("ClusterName"));
    return parsed;
}

Result<ParsedSettings> load_settings() {
    return read_conf(slurm_conf_path()).map(settings_in);
}

} // namespace fathom
