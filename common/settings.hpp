// The cluster-wide settings: the fathom_* words of SchedulerParameters in slurm.conf.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/time.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fathom {

struct SlurmConf;

enum class Mode { off, advise, on };
enum class BoardSharing { user, account, all };

// The table in settings.cpp holds each one's name, default and meaning.
struct Settings {
    Mode mode{};
    std::string policy;
    std::vector<std::string> partitions; // empty: all
    std::optional<Seconds> max_wait;     // none: derived from history
    Path model;                          // empty: the model that ships with Fathom
    Path store;
    Path spool;
    std::string user;
    std::optional<Seconds> retention; // none: keep everything
    std::string retention_doubt;      // why nothing may be removed on its word, if so
    bool admin_comment{};
    BoardSharing board_sharing{};
    Seconds image_wait{};
    std::string cluster; // ClusterName in lower case, where they were read from slurm.conf
};

struct Setting {
    std::string_view name;
    std::string_view form;
    std::string_view default_value;
    std::string_view help;
    bool (*apply)(Settings&, std::string_view value);
};

std::span<const Setting> setting_table();
std::string_view name_of(Mode mode);

struct ParsedSettings {
    Settings settings;                 // a bad setting keeps its default, and turns `mode` off
    std::vector<std::string> problems; // each names the setting and what it takes
};

ParsedSettings parse_settings(std::string_view scheduler_parameters);
ParsedSettings settings_in(const SlurmConf& conf);

// The settings in this host's slurm.conf.
Result<ParsedSettings> load_settings();

} // namespace fathom
