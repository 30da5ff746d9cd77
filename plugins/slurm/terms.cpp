// Reads what only forecasts and advice need of a job.
#include "plugins/slurm/terms.hpp"

#include <fmt/core.h>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

// Each costs a pass over the nodes, under the lock.
constexpr std::size_t most_constrained_nodes = 1'000'000;
constexpr auto shortest_life = std::chrono::hours(1);

using NodeMask = std::vector<bool>;

NodeMask mask_of(bitstr_t* nodes) {
    NodeMask mask(node_record_count);
    for_each_bit(nodes, [&](std::size_t node) {
        if (node < mask.size()) {
            mask[node] = true;
        }
    });
    return mask;
}

// Features from left to right, as Slurm takes them. Where the job wants some nodes of one kind and
// some of another, or all of either, any of those will do.
class FeatureMask {
public:
    void add(const NodeMask& nodes, unsigned next_operator) {
        for (std::size_t node = 0; node < mask_.size(); ++node) {
            mask_[node] = is_and_ ? mask_[node] && nodes[node] : mask_[node] || nodes[node];
        }
        is_and_ = next_operator == FEATURE_OP_AND;
    }

    [[nodiscard]] const NodeMask& mask() const { return mask_; }

private:
    NodeMask mask_ = NodeMask(node_record_count, true);
    bool is_and_ = true;
};

NodeMask nodes_with_features(const job_record& job) {
    FeatureMask all;
    std::optional<FeatureMask> parenthesis;
    const auto close = [&](unsigned next_operator) {
        if (parenthesis) {
            all.add(std::exchange(parenthesis, std::nullopt)->mask(), next_operator);
        }
    };
    unsigned last_operator = FEATURE_OP_END;
    for_each<job_feature_t>(job.details->feature_list, [&](const job_feature_t& feature) {
        if (feature.paren == 0) {
            close(last_operator);
        } else if (!parenthesis) {
            parenthesis.emplace();
        }
        last_operator = feature.op_code;
        (parenthesis ? *parenthesis : all).add(mask_of(feature.node_bitmap_avail), last_operator);
    });
    close(last_operator);
    return all.mask();
}

} // namespace

live::Terms terms_of(const job_record& job) {
    const auto& details = *job.details;
    const std::uint64_t memory = details.orig_pn_min_memory & ~MEM_PER_CPU;
    const bool has_gres_in_all = job.tres_per_job != nullptr;
    // A job with no begin time has a dependency, or is held.
    const bool may_use_reservation = job.resv_id != 0 && details.begin_time != 0;
    return {.association = job.assoc_id,
            .qos = job.qos_id,
            .reservation = may_use_reservation ? job.resv_id : live::no_term,
            .memory = (job.bit_flags & JOB_MEM_SET) != 0 && memory < UINT32_MAX
                          ? static_cast<std::uint32_t>(memory)
                          : 0,
            .is_memory_per_cpu = (details.orig_pn_min_memory & MEM_PER_CPU) != 0,
            .is_resizable = (job.bit_flags & JOB_NTASKS_SET) == 0 && !has_gres_in_all &&
                            details.req_node_bitmap == nullptr && details.min_nodes > 1 &&
                            details.max_nodes == details.min_nodes,
            .least_limit = std::chrono::minutes(job.time_min)};
}

std::uint32_t Constraints::number_of(const job_record& job) {
    const auto& details = *job.details;
    // A job may get more nodes than it names.
    const bool names_all =
        details.req_node_bitmap != nullptr &&
        std::cmp_greater_equal(bit_set_count(details.req_node_bitmap), details.min_nodes);
    if (details.features == nullptr && details.exc_node_bitmap == nullptr && !names_all) {
        return live::no_term;
    }
    std::string key =
        fmt::format("{}\n{}\n{}", text_of(details.features), text_of(details.exc_nodes),
                    names_all ? text_of(details.req_nodes) : "");
    if (const auto known = numbers_.find(key); known != numbers_.end()) {
        return known->second;
    }
    if (nodes_ > most_constrained_nodes) {
        return live::no_term;
    }
    const NodeMask suited = names_all ? mask_of(details.req_node_bitmap) : nodes_with_features(job);
    const NodeMask excluded = mask_of(details.exc_node_bitmap);
    std::vector<live::NodeIndex> nodes;
    for (live::NodeIndex node = 0; node < suited.size(); ++node) {
        if (suited[node] && !excluded[node]) {
            nodes.push_back(node);
        }
    }
    nodes_ += suited.size() + key.size();
    all_.push_back(std::make_shared<const std::vector<live::NodeIndex>>(std::move(nodes)));
    return numbers_[std::move(key)] = all_.size() - 1;
}

bool Constraints::is_stale() const {
    return nodes_ > most_constrained_nodes && std::chrono::abs(now() - began_) > shortest_life;
}

} // namespace fathom::slurm
