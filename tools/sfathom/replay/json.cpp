#include "tools/sfathom/replay/json.hpp"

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

template <typename Item>
Json json_of(const std::vector<Item>& items) {
    Json list = Json::array();
    for (const Item& item : items) {
        list.push_back(json_of(item));
    }
    return list;
}

} // namespace

std::string replay_json(const select::Trace& trace, std::span<const Outcome> outcomes) {
    const select::Workload& workload = trace.workload;
    const select::Site& site = workload.site;
    const std::vector<select::ResourceId> used = used_resources(workload);
    Json json{
        {"schema", schema_version},
        {"jobs", workload.jobs.size()},
        {"span", (workload.jobs.back().job.eligible - workload.jobs.front().job.eligible).count()},
        {"nodes", site.nodes.size()},
        {"skipped", json_of(trace.skipped)},
        {"adjusted", json_of(trace.adjusted)},
        {"without_capacity", trace.ignored},
        {"not_modelled", site.unmodelled}};
    for (const select::ResourceId id : used) {
        json["capacity"][site.resources[id].name] = site.resources[id].capacity;
    }
    for (const auto& [policy, history, figures] : outcomes) {
        Json result = json_of(figures.all);
        result["name"] = policy;
        result["widest_wait"] = figures.widest_wait.count();
        result["wait_by_area"] = figures.wait_by_area.count();
        for (const select::ResourceId id : used) {
            result["utilisation"][site.resources[id].name] = figures.utilisation[id];
        }
        result["by_size"] = json_of(figures.by_size);
        result["by_user"] = json_of(figures.by_user);
        result["by_account"] = json_of(figures.by_account);
        result["by_partition"] = json_of(figures.by_partition);
        result["by_qos"] = json_of(figures.by_qos);
        json["policies"].push_back(std::move(result));
    }
    // In ASCII, so that no byte of a name can reach a terminal as a control character.
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

} // namespace fathom::cli
