// The slots of gres/vfpga in slurmctld's records of jobs and nodes.
#include "plugins/slurm/board_slots.hpp"

#include "plugins/slurm/factors.hpp"

#include <algorithm>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

template <typename State>
State* slots_in_list(xlist* gres_list) {
    State* found = nullptr;
    for_each<gres_state_t>(gres_list, [&](const gres_state_t& gres) {
        if (found == nullptr && xstrcmp(gres.gres_name, vfpga::gres_name) == 0) {
            found = static_cast<State*>(gres.gres_data);
        }
    });
    return found;
}

gres_node_state_t* slots_of_node(std::uint32_t index) {
    const node_record_t* node = node_record_table_ptr[index];
    return node != nullptr ? slots_in_list<gres_node_state_t>(node->gres_list) : nullptr;
}

vfpga::Image hinted_image(const job_record& job) {
    for (const char* variable : std::span(job.spank_job_env, job.spank_job_env_size)) {
        if (const auto [name, value] = split_once(variable, '='); name == vfpga::image_hint) {
            return vfpga::image_from_hint(value);
        }
    }
    return {};
}

// Slurm's reasons for a job that waits for nothing but its turn.
bool waits_its_turn(const job_record& job) {
    return IS_JOB_PENDING((&job)) && job.priority != 0 &&
           (job.state_reason == WAIT_NO_REASON || job.state_reason == WAIT_PRIORITY ||
            job.state_reason == WAIT_RESOURCES);
}

std::vector<std::pair<std::uint32_t, unsigned>> held_slots(const job_record& job) {
    std::vector<std::pair<std::uint32_t, unsigned>> held;
    const bool holds =
        IS_JOB_RUNNING((&job)) || IS_JOB_SUSPENDED((&job)) || IS_JOB_COMPLETING((&job));
    const auto* gres = slots_in_list<gres_job_state_t>(job.gres_list_req);
    if (!holds || job.job_resrcs == nullptr || gres->gres_bit_alloc == nullptr) {
        return held;
    }
    std::uint32_t host = 0;
    for_each_bit(job.job_resrcs->node_bitmap, [&](std::uint32_t node) {
        if (host < gres->node_cnt) {
            for_each_bit(gres->gres_bit_alloc[host++],
                         [&](unsigned slot) { held.emplace_back(node, slot); });
        }
    });
    return held;
}

} // namespace

std::optional<vfpga::SlotRequest> slot_request(const job_record& job) {
    const auto* gres = slots_in_list<gres_job_state_t>(job.gres_list_req);
    if (gres == nullptr) {
        return std::nullopt;
    }
    const auto least = std::max({gres->gres_per_node, gres->gres_per_socket, gres->gres_per_task});
    return vfpga::SlotRequest{
        .job = job.job_id,
        .priority = sum_of_factors(job).value_or(job.priority), // without the planner's lift
        .owner = {job.user_id, text_of(job.account)},
        .slots = static_cast<unsigned>(std::clamp<std::uint64_t>(least, 1, UINT16_MAX)),
        .type = text_of(gres->type_name),
        .image = hinted_image(job),
    };
}

std::vector<vfpga::SlotJob> jobs_with_slots() {
    std::vector<vfpga::SlotJob> jobs;
    for_each<job_record>(job_list, [&](const job_record& job) {
        if (!IS_JOB_COMPLETED((&job))) {
            if (auto request = slot_request(job)) {
                jobs.push_back({std::move(*request), waits_its_turn(job), held_slots(job)});
            }
        }
    });
    return jobs;
}

std::vector<vfpga::NodeSlots> nodes_with_slots(const JobTest& test) {
    std::vector<vfpga::NodeSlots> nodes;
    for_each_bit(test.nodes, [&](std::uint32_t index) {
        const gres_node_state_t* gres = slots_of_node(index);
        if (gres == nullptr || gres->gres_cnt_avail == 0) {
            return;
        }
        vfpga::NodeSlots node{index, node_record_table_ptr[index]->name};
        // Slurm keeps one topology record for each line of gres.conf.
        for (std::size_t line = 0; line < gres->topo_cnt; ++line) {
            node.records.push_back({text_of(gres->topo_type_name[line]),
                                    static_cast<unsigned>(gres->topo_gres_cnt_avail[line])});
        }
        for_each_bit(gres->gres_bit_alloc, [&](unsigned slot) { node.taken.push_back(slot); });
        nodes.push_back(std::move(node));
    });
    return nodes;
}

unsigned selected_count(const JobTest& test, const vfpga::NodeSlots& node) {
    const auto* gres = slots_in_list<gres_job_state_t>(test.job->gres_list_req);
    const bool is_selected =
        gres->gres_cnt_node_select != nullptr && node.index < gres->total_node_cnt;
    return is_selected ? gres->gres_cnt_node_select[node.index] : 0;
}

void select_slots(const JobTest& test, const vfpga::NodeSlots& node,
                  std::span<const unsigned> slots) {
    auto* gres = slots_in_list<gres_job_state_t>(test.job->gres_list_req);
    bitstr_t* in_use = slots_of_node(node.index)->gres_bit_alloc;
    if (in_use == nullptr || std::ranges::max(slots) >= bit_size(in_use)) {
        return;
    }
    if (gres->gres_bit_select == nullptr) {
        gres->gres_bit_select =
            static_cast<bitstr_t**>(xcalloc(gres->total_node_cnt, sizeof(bitstr_t*)));
    }
    bitstr_t*& selected = gres->gres_bit_select[node.index];
    FREE_NULL_BITMAP(selected);
    selected = bit_alloc(bit_size(in_use));
    for (const unsigned slot : slots) {
        bit_set(selected, slot);
    }
}

OnlyBoard::OnlyBoard(const vfpga::NodeSlots& node, std::size_t board) {
    const gres_node_state_t* gres = slots_of_node(node.index);
    in_use_ = {gres->topo_gres_cnt_alloc, gres->topo_cnt};
    truly_in_use_.assign(in_use_.begin(), in_use_.end());
    for (std::size_t line = 0; line < in_use_.size(); ++line) {
        in_use_[line] = line == board ? in_use_[line] : gres->topo_gres_cnt_avail[line];
    }
}

OnlyBoard::~OnlyBoard() {
    std::ranges::copy(truly_in_use_, in_use_.begin());
}

} // namespace fathom::slurm
