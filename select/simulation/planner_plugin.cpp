#include "select/simulation/planner_plugin.hpp"

#include "select/live/thresholds.hpp"

namespace fathom::simulation {
namespace {

// A site without nodes is shown as one node that has every pool, so that preemption frees them.
constexpr NodeIndex only_node = 0;

} // namespace

PlannerPlugin::PlannerPlugin(Controller& controller, select::Policy& policy, Watcher watcher)
    : controller_(controller), planner_(policy, Mode::on), watcher_(std::move(watcher)),
      is_changed_(controller.history().starts.size()), was_refused_(is_changed_.size()) {
    describe_machine();
    on_reservations_changed();
    for (const select::RunningJob& running : controller.running()) {
        mark(*controller.find(running.job->id));
    }
    for (const Job* job : controller.queue().jobs()) {
        mark(*job);
    }
    const select::PrioritySettings& weights = controller.site().priority;
    if (weights.is_multifactor && weights.fair_share_weight > 0) {
        view_.half_life = weights.half_life;
        view_.share_weight = weights.fair_share_weight /
                             (weights.fair_share_weight + weights.age_weight + weights.size_weight);
    }
}

void PlannerPlugin::describe_machine() {
    const select::Site& site = controller_.site();
    live::Machine& machine = view_.machine;
    with_devices_ = NodeSet(site.nodes.size());
    for (select::ResourceId id = 0; id < site.resources.size(); ++id) {
        const auto& [name, capacity] = site.resources[id];
        const bool on_nodes = controller_.requests().is_on_nodes(id);
        auto kind = std::ranges::find(machine.kinds, on_nodes ? name : "");
        if (kind == machine.kinds.end()) {
            kind = machine.kinds.insert(kind, (on_nodes ? "gres/" : "license/") + name);
        }
        kinds_.push_back(static_cast<live::Kind>(kind - machine.kinds.begin()));
        counts_cpus_ = counts_cpus_ || kinds_.back() == live::cpu_kind;
        if (!on_nodes) {
            machine.capacities.push_back(
                {kinds_.back(), site.nodes.empty() ? only_node : live::no_node, capacity});
        }
    }
    for (NodeIndex node = 0; node < site.nodes.size(); ++node) {
        machine.nodes.push_back({.weight = site.nodes[node].weight});
        machine.capacities.push_back({live::node_kind, node, 1});
        if (!counts_cpus_) {
            machine.capacities.push_back({live::cpu_kind, node, 1});
        }
        const select::Amounts& capacity = site.nodes[node].capacity;
        for (select::ResourceId id = 0; id < capacity.size(); ++id) {
            if (capacity[id] > 0 && kinds_[id] != live::node_kind) {
                machine.capacities.push_back({kinds_[id], node, capacity[id]});
                with_devices_.set(node,
                                  with_devices_.contains(node) || kinds_[id] > live::memory_kind);
            }
        }
    }
    machine.nodes.resize(std::max<std::size_t>(site.nodes.size(), 1));

    for (std::uint32_t index = 0; index <= site.partitions.size(); ++index) {
        live::PartitionView& partition = machine.partitions.emplace_back();
        const bool is_real = index < site.partitions.size();
        partition.name = is_real ? site.partitions[index].name : "";
        partition.tier = is_real ? site.partitions[index].tier : 1;
        partition.managed =
            site.managed.empty() || std::ranges::count(site.managed, partition.name) > 0;
        if (site.nodes.empty()) {
            partition.nodes = {only_node};
        } else if (is_real || controller_.has_jobs_of_no_partition()) {
            controller_.requests().nodes_of_partition(index).for_each(
                [&](NodeIndex node) { partition.nodes.push_back(node); });
        }
    }
}

void PlannerPlugin::on_reservations_changed() {
    for (live::NodeView& node : view_.machine.nodes) {
        node.usable = true;
    }
    for (const select::AdvanceReservation& reservation : controller_.site().reservations) {
        for (const NodeIndex node : reservation.nodes) {
            view_.machine.nodes[node].usable &=
                controller_.now() < reservation.start || reservation.end <= controller_.now();
        }
    }
    view_.has_new_machine = true;
}

void PlannerPlugin::mark(const Job& job) {
    if (!is_changed_[job.id()]) {
        is_changed_[job.id()] = true;
        changed_.push_back(job.id());
    }
}

void PlannerPlugin::on_pending(const Job& job) {
    mark(job);
}

void PlannerPlugin::on_priority(const Job& job) {
    if (!is_changed_[job.id()]) {
        view_.ranks.push_back(
            {static_cast<std::uint32_t>(job.id()), job.request.partition, job.priority});
    }
}

void PlannerPlugin::on_start(const Job& job) {
    is_surprised_ = is_surprised_ || !planner_.has_chosen(job.id());
    mark(job);
}

void PlannerPlugin::on_refusal(const Job& job) {
    if (planner_.has_chosen(job.id())) {
        is_surprised_ = true;
        was_refused_[job.id()] = true;
        mark(job);
    }
}

void PlannerPlugin::on_end(const Job& job, bool ran_its_course) {
    view_.gone.push_back(job.id());
    if (ran_its_course) {
        add_request(job, view_.ended).end = controller_.now();
    } else {
        is_surprised_ = true;
    }
}

// Reserved nodes are in no pool, and Slurm puts their jobs first whatever their priority.
std::string_view PlannerPlugin::obstacle_of(const Job& job) const {
    return job.in_reservation ? "Reservation" : controller_.obstacle_of(job);
}

live::JobView PlannerPlugin::view_of(const Job& job) const {
    const select::Job& known = job.past->job;
    const Request& request = job.request;
    return {.id = static_cast<std::uint32_t>(known.id),
            .user = known.user,
            .partition = request.partition,
            .name_hash = known.kind,
            .limit = known.limit,
            .submit = job.eligible,
            .eligible = job.eligible,
            .start = job.is_pending ? Timestamp() : job.start,
            .priority = job.priority,
            .share = controller_.multifactor().share_of(*job.past),
            .standing = job.factors.standing,
            .prey = request.prey,
            .victims = request.victims,
            .whole_nodes = request.piece.is_whole,
            .stock_placement = job.in_reservation,
            .may_strand = job.past->constraint != select::none,
            .pieces = static_cast<std::uint32_t>(std::max<Amount>(request.pieces, 1)),
            .packs = request.piece.packs};
}

live::JobView& PlannerPlugin::add_request(const Job& job, live::JobTable& table) const {
    const Request& request = job.request;
    const std::size_t first = table.uses.size();
    if (request.pieces > 0) {
        const Amount cpus =
            select::amount_in(request.piece.demand, controller_.requests().anchor());
        table.uses.push_back({live::cpu_kind, live::no_node,
                              (counts_cpus_ ? std::max<Amount>(cpus, 1) : 1) * request.pieces});
        table.uses.push_back(
            {live::node_kind, live::no_node, request.piece.packs ? 1 : request.pieces});
    }
    for (const select::Need& need : request.piece.demand) {
        if (kinds_[need.resource] != live::cpu_kind && kinds_[need.resource] != live::node_kind) {
            table.uses.push_back(
                {kinds_[need.resource], live::no_node, need.amount * request.pieces});
        }
    }
    for (const select::Need& need : request.pooled) {
        table.uses.push_back({kinds_[need.resource], live::no_node, need.amount});
    }
    return table.add(view_of(job), first);
}

void PlannerPlugin::add_allocation(const Job& job) {
    std::vector<live::Use>& uses = view_.running.uses;
    const std::size_t first = uses.size();
    for (const Part& part : job.parts) {
        uses.push_back({live::node_kind, part.node, 1});
        if (!counts_cpus_) {
            uses.push_back({live::cpu_kind, part.node, 1});
        }
        controller_.nodes().for_each_holding(
            job.request.piece, part, [&](select::ResourceId resource, Amount amount) {
                if (kinds_[resource] != live::node_kind) {
                    uses.push_back({kinds_[resource], part.node, amount});
                }
            });
    }
    const NodeIndex pools_node = controller_.site().nodes.empty() ? only_node : live::no_node;
    for (const select::Need& need : job.request.pooled) {
        uses.push_back({kinds_[need.resource], pools_node, need.amount});
    }
    view_.running.add(view_of(job), first);
}

void PlannerPlugin::send_view() {
    view_.now = controller_.now();
    const bool stops_at_limits = controller_.site().scheduler.assoc_limit_stop;
    for (const select::JobId id : changed_) {
        is_changed_[id] = false;
        Job* job = controller_.find(id);
        if (job != nullptr && !job->is_pending) {
            add_allocation(*job);
        } else if (job != nullptr) {
            job->obstacle = obstacle_of(*job);
            live::JobView& view = add_request(*job, view_.pending);
            view.pinned = stops_at_limits && !job->obstacle.empty() && !job->in_reservation;
            view.obstacle = view.pinned ? std::string_view() : job->obstacle;
            view.refused = was_refused_[id];
            // Slurm has tried it after the lift, which real time would show.
            view.evaluated = view_.now + Seconds(1);
        }
        was_refused_[id] = false;
    }
    changed_.clear();
    planner_.observe(view_);
    if (watcher_) {
        watcher_(view_, nullptr);
    }
    view_.forget_changes();
    narrowed_.clear();
}

void PlannerPlugin::pass() {
    if (controller_.has_limits()) {
        for (const Job* job : controller_.queue().jobs()) {
            if (obstacle_of(*job) != job->obstacle) {
                mark(*job);
            }
        }
    }
    if (view_.share_weight > 0) {
        view_.shares = controller_.multifactor().shares();
    }
    send_view();
    const live::Outcome& outcome = planner_.decide(view_, false);
    if (watcher_) {
        watcher_(view_, &outcome.lifts);
    }
    lifts_.clear();
    const std::uint32_t threshold = controller_.site().scheduler.bf_min_prio_reserve;
    const auto lowered =
        threshold > 0
            ? live::below_thresholds(outcome.lifts, [&](std::uint32_t) { return threshold; })
            : std::vector<live::Lift>();
    for (const live::Lift& lift : threshold > 0 ? lowered : outcome.lifts) {
        lifts_.emplace_back(controller_.find(lift.job_id), lift.priority);
    }
    controller_.queue().lift(lifts_);
    is_surprised_ = false;
}

const live::Shape* PlannerPlugin::steered_shape_of(const Job& job) {
    if (!changed_.empty() || !view_.gone.empty()) {
        send_view();
    }
    request_.clear();
    const live::JobView& view = add_request(job, request_);
    const live::Shape& shape = planner_.nodes().shape_of(view, request_.uses);
    return shape.is_steered ? &shape : nullptr;
}

bool PlannerPlugin::choose(const Job& job, const Nodes& nodes, const NodeSet& usable,
                           Parts& parts) {
    if (!nodes.select(job.request, usable, parts)) {
        return false;
    }
    // Nodes without devices are in the first offer, where the same ones would be chosen again.
    const bool is_clear =
        std::ranges::none_of(parts, [&](Part part) { return with_devices_.contains(part.node); });
    const live::Shape* shape = is_clear ? nullptr : steered_shape_of(job);
    if (shape == nullptr) {
        return true;
    }
    candidates_.clear();
    nodes.any_open(job.request.piece, usable, [&](NodeIndex node) {
        candidates_.push_back(node);
        return false;
    });
    const std::size_t count = controller_.site().nodes.size();
    return std::ranges::any_of(
        planner_.nodes().offers(*shape, candidates_, live::NodeTable::For::start),
        [&](const std::vector<NodeIndex>& offer) {
            return nodes.select(job.request, NodeSet(count, offer), parts);
        });
}

void PlannerPlugin::narrow(const Job& job, NodeSet& usable) {
    const bool is_clear =
        !usable.any_shared(with_devices_, [](NodeIndex /*node*/) { return true; });
    const live::Shape* shape = is_clear ? nullptr : steered_shape_of(job);
    if (shape == nullptr || shape->may_strand) {
        return;
    }
    const auto [known, is_new] = narrowed_.try_emplace({*shape, job.request.eligible});
    if (is_new) {
        candidates_.clear();
        usable.for_each([&](NodeIndex node) { candidates_.push_back(node); });
        auto offers =
            planner_.nodes().offers(*shape, candidates_, live::NodeTable::For::reservation);
        offers.resize(1);
        known->second = NodeSet(controller_.site().nodes.size(), offers.front());
    }
    usable = known->second;
}

} // namespace fathom::simulation
