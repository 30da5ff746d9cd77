// Fathom's select plugin in the simulated Slurm: hands the planner its view, and carries out its
// lifts and its placement.
#pragma once

#include "select/live/planner.hpp"
#include "select/simulation/controller.hpp"

namespace fathom::simulation {

class PlannerPlugin final : public Plugin {
public:
    PlannerPlugin(Controller& controller, select::Policy& policy, Watcher watcher);

    void pass();

    // Whether Slurm has since told of anything but the starts that the last pass chose.
    [[nodiscard]] bool is_surprised() const { return is_surprised_; }

    void on_pending(const Job& job) override;
    void on_priority(const Job& job) override;
    void on_start(const Job& job) override;
    void on_end(const Job& job, bool ran_its_course) override;
    void on_refusal(const Job& job) override;
    void on_reservations_changed() override;
    bool choose(const Job& job, const Nodes& nodes, const NodeSet& usable, Parts& parts) override;
    void narrow(const Job& job, NodeSet& usable) override;

private:
    void describe_machine();
    void mark(const Job& job);
    [[nodiscard]] std::string_view obstacle_of(const Job& job) const;
    [[nodiscard]] live::JobView view_of(const Job& job) const;
    live::JobView& add_request(const Job& job, live::JobTable& table) const;
    void add_allocation(const Job& job);
    void send_view();
    const live::Shape* steered_shape_of(const Job& job);

    Controller& controller_;
    live::Planner planner_;
    Watcher watcher_;
    live::View view_;
    std::vector<live::Kind> kinds_; // of each resource
    bool counts_cpus_ = false;
    NodeSet with_devices_;

    std::vector<select::JobId> changed_;
    std::vector<bool> is_changed_; // by id, as is the next
    std::vector<bool> was_refused_;
    bool is_surprised_ = false;

    std::vector<std::pair<Job*, std::uint32_t>> lifts_;
    live::JobTable request_;
    std::vector<NodeIndex> candidates_;
    std::map<std::pair<live::Shape, const NodeSet*>, NodeSet> narrowed_; // since the last view
};

} // namespace fathom::simulation
