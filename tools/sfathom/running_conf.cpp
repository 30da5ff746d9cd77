// The configuration that slurmctld is running with.
#include "tools/sfathom/running_conf.hpp"

#include "common/files.hpp"
#include "common/process.hpp"
#include "common/text.hpp"

namespace fathom::cli {

RunningConf::RunningConf(std::string_view shown) {
    for (const std::string_view line : split(shown, "\n")) {
        const auto [key, value] = split_once(line, '=');
        values_.emplace(trim(key), trim(value));
    }
}

Result<RunningConf> RunningConf::ask() {
    return output_of({"env", "SLURM_TIME_FORMAT=%s", "scontrol", "show", "config"})
        .map([](const std::string& text) { return RunningConf(text); });
}

std::string_view RunningConf::value_of(std::string_view key) const {
    const auto found = values_.find(key);
    return found != values_.end() ? found->second : std::string_view();
}

Timestamp RunningConf::boot_time() const {
    return Timestamp(Seconds(parse_number<std::int64_t>(value_of("BOOT_TIME")).value_or(0)));
}

bool loads_fathom(std::string_view plugin_folders) {
    std::error_code ignored;
    for (const Path folder : split(plugin_folders, ":")) {
        if (std::filesystem::exists(folder / "select_cons_tres.so", ignored)) {
            // Not the planner, which only controllers need to have.
            return std::filesystem::exists(folder / "built-for.conf", ignored);
        }
    }
    return false;
}

} // namespace fathom::cli
