// One topic of sfathom check.
#pragma once

#include "common/settings.hpp"
#include "common/slurm_conf.hpp"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fathom::cli {

enum class Verdict {
    good,
    unused,  // the site has not switched this on
    warning, // it works, but could work better
    broken,  // sfathom check exits with 1
};

struct Finding {
    Verdict verdict;
    std::string message;
    std::string remedy; // the line to change, or the command to run
};

struct Site {
    SlurmConf conf;
    Settings settings;
    Status store; // why the cluster's store cannot be had here, if so
};

// That of this host's slurm.conf.
Result<Site> inspect_site();

// Gives the findings of each topic as soon as they are known.
void run_checks(const Site& site,
                const std::function<void(std::string_view topic, std::span<const Finding>)>& take);

// The lines of plugstack.conf that name the SPANK plugin.
Result<std::vector<ConfLine>> spank_lines(const Site& site);

struct Check {
    std::string_view topic; // "select", "spank", "gres", "records"
    std::vector<Finding> (*run)(const Site&);
};

// Each topic's file defines one of these, and so adds itself to sfathom check.
struct CheckRegistration {
    explicit CheckRegistration(const Check& check);
};

} // namespace fathom::cli
