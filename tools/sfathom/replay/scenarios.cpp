// What a study will replay, from the command line.
#include "common/settings.hpp"
#include "common/text.hpp"
#include "tools/sfathom/export/survey.hpp"
#include "tools/sfathom/replay/study.hpp"

#include <algorithm>
#include <cstdlib>

namespace fathom::cli {
namespace {

constexpr std::size_t most_what_ifs = 8;

Settings settings_of(const Scenario& scenario) {
    return parse_settings(scenario.trace.workload.site.scheduler_parameters).settings;
}

void add_run(Scenario& scenario, std::string_view policy) {
    if (std::ranges::count(scenario.runs, policy) == 0) {
        scenario.runs.emplace_back(policy);
    }
}

Status choose_policy(Scenario& base, const Arguments& arguments, const Inputs& inputs) {
    const Settings settings = settings_of(base);
    base.policy = lowercase(arguments.value("policy").value_or(settings.policy));
    const Path model = settings.model.empty() ? inputs.model : settings.model;
    base.options = {.max_wait = settings.max_wait,
                    .model = arguments.value("model").value_or(model.native())};
    if (const auto max_wait = arguments.value("max-wait")) {
        base.options.max_wait = parse_duration(*max_wait);
        if (base.options.max_wait <= Seconds(0) || base.options.max_wait > select::no_limit) {
            return fail("--max-wait takes minutes or [D-]HH:MM:SS, above 0 and up to a year");
        }
    }
    return {};
}

// The record tests the simulation only if that is of the site as it was.
std::string policy_that_ran(const Study& study, const Arguments& arguments) {
    const auto has = [&](const char* flag) { return arguments.has(flag); };
    if (!study.manifest ||
        std::ranges::any_of(std::array{"set", "nodes", "dump", "arrivals"}, has)) {
        return "";
    }
    const bool was_on = study.manifest->ordered.value_or(study.manifest->mode == "on") >= 0.5;
    return was_on ? settings_of(study.base()).policy : std::string(stock);
}

Status add_base(Study& study, const Arguments& arguments, const Inputs& inputs) {
    auto trace = load_trace(inputs);
    if (!trace) {
        return failure_of(trace);
    }
    Scenario& base = study.scenarios.emplace_back(Scenario{.trace = std::move(*trace)});
    study.ran = policy_that_ran(study, arguments);
    return choose_policy(base, arguments, inputs).map([&] {
        if (study.compares || study.manifest || arguments.has(what_if_flag.name)) {
            add_run(base, stock);
        }
        if (study.compares) {
            add_run(base, "easy");
            for (const select::PolicyKind& kind : select::policy_kinds()) {
                add_run(base, kind.name);
            }
        }
        add_run(base, base.policy);
        add_run(base, study.ran.empty() ? base.policy : study.ran);
    });
}

Status add_what_if(Study& study, std::string_view lines, bool has_policy, Inputs inputs) {
    Scenario scenario{.policy = study.base().policy, .options = study.base().options};
    for (const std::string_view line : split(lines, ";")) {
        if (!trim(line).empty()) {
            inputs.site.settings.push_back(scenario.settings.emplace_back(trim(line)));
        }
    }
    if (scenario.settings.empty()) {
        return fail("--what-if takes lines of --set, such as PriorityWeightAge=1000");
    }
    auto trace = load_trace(inputs);
    if (!trace) {
        const std::string_view cause = trace.error().message;
        return fail("--what-if '{}': {}", lines,
                    cause.substr(cause.starts_with("--set: ") ? 7 : 0));
    }
    scenario.trace = std::move(*trace);

    // What it sets prevails over the flags.
    bool is_of_fathom_alone = true;
    const Settings own = settings_of(scenario);
    const std::string words = lowercase(lines);
    const auto sets = [&](std::string_view key) { return words.find(key) != std::string::npos; };
    scenario.policy = sets("fathom_policy") ? own.policy : scenario.policy;
    scenario.options.max_wait = sets("fathom_max_wait") ? own.max_wait : scenario.options.max_wait;
    scenario.options.model = sets("fathom_model") ? own.model : Path(scenario.options.model);
    for (const std::string_view word : split(words, ";, ")) {
        is_of_fathom_alone = is_of_fathom_alone && word.starts_with("fathom_");
    }
    if (!has_policy && !is_of_fathom_alone) {
        add_run(scenario, stock);
    }
    add_run(scenario, scenario.policy);
    study.scenarios.push_back(std::move(scenario));
    return {};
}

Status check_rereadable(const Inputs& inputs) {
    std::vector<Path> paths = inputs.site.dumps;
    paths.insert(paths.end(), {inputs.trace, inputs.site.slurm_conf});
    for (const Path& path : paths) {
        if (std::error_code missing; path == "-" || is_other(path, missing)) {
            return fail("--what-if reads each input again, so save {} in a file first",
                        path.native());
        }
    }
    return {};
}

Status add_scenarios(Study& study, const Arguments& arguments, const Inputs& inputs) {
    study.manifest = inputs.manifest;
    Status status = arguments.has(what_if_flag.name) ? check_rereadable(inputs) : Status();
    status = status.and_then([&] { return add_base(study, arguments, inputs); });
    for (const auto& [name, lines] : arguments.flags) {
        if (status && name == what_if_flag.name) {
            status = add_what_if(study, lines, arguments.has("policy"), inputs);
        }
    }
    return status;
}

// Through an export, so that the two cannot differ. It is gone before the long work begins.
Status add_cluster(Study& study, const Arguments& arguments, const snapshot::Snapshot& taken) {
    std::string folder = std::filesystem::temp_directory_path() / "sfathom-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) {
        return fail_errno("cannot make a folder in TMPDIR");
    }
    Status status = without_exceptions([&] {
        return save(taken, folder)
            .and_then([&] { return inputs_of(arguments, folder); })
            .and_then([&](Inputs inputs) {
                inputs.model = inputs.model.empty() ? Path() : taken.model;
                return add_scenarios(study, arguments, inputs);
            });
    });
    std::filesystem::remove_all(folder);
    return status;
}

} // namespace

Status prepare(Study& study, const Arguments& arguments) {
    study.compares = arguments.has("compare") || arguments.has("html");
    study.is_live = arguments.operands.empty();
    if (std::cmp_greater(std::ranges::count(arguments.flags, what_if_flag.name,
                                            [](const auto& flag) { return flag.first; }),
                         most_what_ifs)) {
        return fail("--what-if is past the limit of {} at once", most_what_ifs);
    }
    if (study.is_live) {
        return snapshot::survey_cluster(arguments).and_then(
            [&](const snapshot::Snapshot& taken) { return add_cluster(study, arguments, taken); });
    }
    if (arguments.has(snapshot::start_flag.name) || arguments.has(snapshot::end_flag.name)) {
        return fail("-S and -E choose from this cluster's accounting, and not from {}",
                    arguments.operands.front());
    }
    return inputs_of(arguments, arguments.operands.front()).and_then([&](const Inputs& inputs) {
        return add_scenarios(study, arguments, inputs);
    });
}

} // namespace fathom::cli
