#include "tools/sfathom/replay/json.hpp"

#include "tools/sfathom/replay/shifts.hpp"
#include "tools/sfathom/replay/verdict.hpp"

#include <nlohmann/json.hpp>

namespace fathom::cli {
namespace {

using Json = nlohmann::json;

constexpr int schema_version = 1;

Json json_of(const simulation::Waits& waits) {
    return {{"name", waits.label},
            {"jobs", waits.jobs},
            {"mean_wait", waits.mean.count()},
            {"median_wait", waits.median.count()},
            {"p95_wait", waits.p95.count()},
            {"p99_wait", waits.p99.count()},
            {"longest_wait", waits.longest.count()},
            {"slowdown", waits.slowdown},
            {"preemptions", waits.preemptions}};
}

Json json_of(const select::Remark& remark) {
    return {{"reason", remark.what}, {"count", remark.count}, {"first_line", remark.first_line}};
}

Json json_of(const Shift& shift) {
    return {{"by", shift.kind},
            {"name", shift.before->label},
            {"jobs", shift.before->jobs},
            {"stock_mean_wait", shift.before->mean.count()},
            {"mean_wait", shift.after->mean.count()}};
}

template <typename Item>
Json json_of(const std::vector<Item>& items) {
    Json list = Json::array();
    for (const Item& item : items) {
        list.push_back(json_of(item));
    }
    return list;
}

Json json_of(const Outcome& outcome) {
    const simulation::Figures& figures = outcome.figures;
    Json json = json_of(figures.all);
    json["name"] = outcome.policy;
    json["widest_wait"] = figures.widest_wait.count();
    json["wait_by_area"] = figures.wait_by_area.count();
    for (const select::ResourceId id : used_resources(*outcome.workload)) {
        json["utilisation"][outcome.workload->site.resources[id].name] = figures.utilisation[id];
    }
    json["by_size"] = json_of(figures.by_size);
    json["by_user"] = json_of(figures.by_user);
    json["by_account"] = json_of(figures.by_account);
    json["by_partition"] = json_of(figures.by_partition);
    json["by_qos"] = json_of(figures.by_qos);
    return json;
}

Json json_of(const Scenario& scenario, std::span<const Outcome> outcomes) {
    const select::Trace& trace = scenario.trace;
    const select::Site& site = trace.workload.site;
    Json json{{"jobs", trace.workload.jobs.size()},  {"span", span_of(trace.workload).count()},
              {"nodes", site.nodes.size()},          {"skipped", json_of(trace.skipped)},
              {"adjusted", json_of(trace.adjusted)}, {"without_capacity", trace.ignored},
              {"not_modelled", site.unmodelled}};
    for (const select::ResourceId id : used_resources(trace.workload)) {
        json["capacity"][site.resources[id].name] = site.resources[id].capacity;
    }
    for (const Outcome& outcome : outcomes) {
        if (outcome.workload == &trace.workload) {
            json["policies"].push_back(json_of(outcome));
        }
    }
    return json;
}

Json json_of(const Study& study, const snapshot::Manifest& manifest) {
    const Backlog backlog = backlog_of(study.base().trace.workload);
    const Outcome* check = study.model_of_record();
    return {{"name", manifest.cluster},
            {"begin", manifest.begin.time_since_epoch().count()},
            {"end", manifest.end.time_since_epoch().count()},
            {"mode", manifest.mode},
            {"problem", manifest.problem},
            {"ordered", manifest.ordered ? Json(*manifest.ordered) : Json()},
            {"ran", check != nullptr ? Json(check->policy) : Json()},
            {"agreement",
             check != nullptr ? Json(agreement_of(*check, *study.find(as_recorded))) : Json()},
            {"running_at_start", backlog.running},
            {"waiting_at_start", backlog.waiting},
            {"unrecorded", manifest.unrecorded},
            {"gaps", manifest.gaps}};
}

} // namespace

std::string replay_json(const Study& study) {
    Json json = json_of(study.base(), study.outcomes);
    json["schema"] = schema_version;
    if (study.manifest) {
        json["cluster"] = json_of(study, *study.manifest);
    }
    const Shifts shifts = shifts_of(study);
    json["gains"] = json_of(shifts.gains);
    json["pays"] = json_of(shifts.pays);
    json["what_if"] = Json::array();
    for (const Scenario& scenario : study.what_ifs()) {
        json["what_if"].push_back(json_of(scenario, study.outcomes));
        json["what_if"].back()["settings"] = scenario.settings;
    }
    // In ASCII, so that no byte of a name can reach a terminal as a control character.
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

} // namespace fathom::cli
