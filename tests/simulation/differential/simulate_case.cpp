// simulate_case FOLDER: what the simulated Slurm makes of a case that the real one has played.
// Its schedule is its own. Its priorities follow from the real schedule, so that a difference in
// one does not hide the other.
#include "select/simulation/controller.hpp"
#include "select/site/reading.hpp"

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

namespace fathom::simulation {
namespace {

using nlohmann::json;

struct Case {
    select::Workload workload;
    Timestamp begin;
    Seconds step{};

    [[nodiscard]] Timestamp time_of(const json& steps) const {
        return begin + step * steps.get<int>();
    }
    [[nodiscard]] double step_of(Timestamp time) const { return RealSeconds(time - begin) / step; }
};

template <class Item, class Test>
std::uint32_t index_if(const std::vector<Item>& items, Test test) {
    const auto found = std::ranges::find_if(items, test);
    return found != items.end() ? static_cast<std::uint32_t>(found - items.begin()) : select::none;
}

template <class Item>
std::uint32_t index_named(const std::vector<Item>& items, const json& name) {
    return index_if(items, [&](const Item& item) { return name == item.name; });
}

std::uint32_t association_of(const select::Site& site, const json& account, const json& user) {
    return index_if(site.associations, [&](const select::Association& association) {
        return account == association.account && user == association.user;
    });
}

void add_job(Case& played, const json& job) {
    select::Workload& workload = played.workload;
    const select::Site& site = workload.site;
    select::PastJob past{.job = {.id = workload.jobs.size(),
                                 .eligible = played.time_of(job["submit"]),
                                 .limit = played.step * job["limit"].get<int>()},
                         .runtime = played.step * job["runtime"].get<int>(),
                         .name = std::to_string(workload.jobs.size()),
                         .nodes = job["nodes"],
                         .nice = job["nice"],
                         .partition = index_named(site.partitions, job["partition"]),
                         .association = association_of(site, job["account"], job["user"]),
                         .qos = index_named(site.qos, job["qos"]),
                         .reservation = index_named(site.reservations, job["reservation"])};
    past.job.user = index_if(site.associations, [&](const select::Association& association) {
        return job["user"] == association.user;
    });
    for (const auto& [resource, key, times] :
         {std::tuple("cpu", "cpus", past.nodes), std::tuple("mem", "memory", past.nodes),
          std::tuple("card", "cards", past.nodes), std::tuple("tool", "licenses", 1U)}) {
        if (const select::Amount amount = job[key]; amount > 0) {
            past.job.demand.push_back({index_named(site.resources, resource), amount * times});
        }
    }
    if (const std::string feature = job["constraint"]; !feature.empty()) {
        past.constraint = static_cast<std::uint32_t>(workload.constraints.size());
        auto& nodes = workload.constraints.emplace_back();
        for (NodeIndex node = 0; node < site.nodes.size(); ++node) {
            if (std::ranges::count(site.nodes[node].features, feature) > 0) {
                nodes.push_back(node);
            }
        }
    }
    workload.jobs.push_back(std::move(past));
}

class Witness final : public Plugin {
public:
    explicit Witness(const Case& played) : played_(&played) {}

    void on_start(const Job& job) override {
        json nodes;
        for (const Part& part : job.parts) {
            nodes.push_back(played_->workload.site.nodes[part.node].name);
        }
        runs_.push_back(
            {{"job", job.id()}, {"start", played_->step_of(job.start)}, {"nodes", nodes}});
    }

    [[nodiscard]] const json& runs() const { return runs_; }

private:
    const Case* played_;
    json runs_ = json::array();
};

json schedule_of(const Case& played) {
    Witness witness(played);
    const History history = replay(played.workload, witness).value();
    json preemptions = json::array();
    for (const Preemption& preemption : history.preemptions) {
        preemptions.push_back({preemption.job, played.step_of(preemption.end)});
    }
    return {{"runs", witness.runs()}, {"preemptions", preemptions}};
}

json samples_of(const Case& played, const json& real) {
    const select::Workload& workload = played.workload;
    Multifactor multifactor(workload.site, played.begin);
    std::vector<FixedFactors> factors;
    std::vector<Timestamp> eligible;
    for (const select::PastJob& job : workload.jobs) {
        factors.push_back(multifactor.fixed_factors(job));
        eligible.push_back(job.job.eligible);
    }
    json samples;
    for (const json& sample : real["samples"]) {
        const Timestamp now = played.time_of(sample["step"]);
        multifactor.advance(now);
        json own = {{"pending", json::object()}, {"shares", json::array()}};
        for (const auto& item : sample["pending"].items()) {
            const std::size_t id = std::stoul(item.key());
            own["pending"][item.key()] = {
                {"priority", multifactor.priority_of(workload.jobs[id], factors[id], eligible[id])},
                {"standing", factors[id].standing.parts}};
        }
        for (const json& row : sample.value("shares", json::array())) {
            const live::ShareView& share = multifactor.shares().at(multifactor.share_of(
                {.association = association_of(workload.site, row[0], row[1])}));
            own["shares"].push_back({{"usage", share.usage}, {"factor", share.factor}});
        }
        samples.push_back(own);
        for (const json& run : real["runs"]) {
            const std::size_t id = run["job"];
            const select::PastJob& job = workload.jobs[id];
            if (run["start"] == sample["step"]) {
                multifactor.start(job, job.job.demand, now);
            }
            if (run["end"] == sample["step"]) {
                multifactor.stop(job, job.job.demand, now);
                factors[id] = multifactor.fixed_factors(job);
                eligible[id] = now + requeue_delay;
            }
        }
    }
    return samples;
}

int simulate_case(const Path& folder) {
    auto site =
        select::read_site({.slurm_conf = folder / "slurm.conf", .dumps = {folder / "dumps"}});
    if (!site) {
        std::cerr << site.error().message << '\n';
        return 1;
    }
    const json real = json::parse(std::ifstream(folder / "real.json"));
    Case played{.workload = {.site = std::move(*site)},
                .begin = Timestamp(Seconds(real["begin"].get<std::int64_t>())),
                .step = Seconds(real["step"].get<int>())};
    for (const json& job : real["jobs"]) {
        add_job(played, job);
    }
    json result = schedule_of(played);
    result["samples"] = samples_of(played, real);
    std::cout << result << '\n';
    return 0;
}

} // namespace
} // namespace fathom::simulation

// NOLINTNEXTLINE(bugprone-exception-escape): the test that runs it then fails, as it should
int main(int argc, char** argv) {
    return argc == 2 ? fathom::simulation::simulate_case(argv[1]) : 2;
}
