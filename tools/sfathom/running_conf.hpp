// The configuration that slurmctld is running with, which may differ from slurm.conf.
#pragma once

#include "common/error.hpp"
#include "common/time.hpp"

#include <map>
#include <string>
#include <string_view>

namespace fathom::cli {

class RunningConf {
public:
    using Values = std::map<std::string, std::string, std::less<>>;

    RunningConf() = default;
    explicit RunningConf(std::string_view shown);

    // Through scontrol show config.
    static Result<RunningConf> ask();

    [[nodiscard]] const Values& values() const { return values_; }

    // Empty if there is no such key.
    [[nodiscard]] std::string_view value_of(std::string_view key) const;
    [[nodiscard]] Timestamp boot_time() const;

private:
    Values values_;
};

// Whether the first select_cons_tres.so in these folders, spelled as in PluginDir, is Fathom's.
bool loads_fathom(std::string_view plugin_folders);

} // namespace fathom::cli
