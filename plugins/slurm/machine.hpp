// Copies the nodes, partitions and pooled resources out of slurmctld. Needs a lock.
#pragma once

#include "plugins/slurm/records.hpp"
#include "select/live/catalog.hpp"
#include "select/live/view.hpp"

namespace fathom::slurm {

// What nodes have in common when a job would get the same on each.
struct NodeType {
    struct Gres {
        live::Kind kind = 0;
        std::uint64_t count = 0;
        bool is_part = false;     // of a GPU: shard or mps
        bool is_explicit = false; // an exclusive job does not get it unasked

        bool operator==(const Gres&) const = default;
    };

    std::uint64_t cpus = 1; // without specialised ones
    std::uint64_t cpus_per_core = 1;
    std::uint64_t cpus_per_socket = 1;
    std::uint64_t memory = 0; // 0 if it is not consumable
    std::vector<Gres> gres;

    [[nodiscard]] std::uint64_t count_of(live::Kind kind) const;

    bool operator==(const NodeType&) const = default;
};

// A partition's nodes of one type.
struct NodeGroup {
    const NodeType* type = nullptr;
    std::uint64_t count = 0;
};

// Leaves out an amount that is 0, or is Slurm's "no value".
void add_use(std::vector<live::Use>& uses, live::Kind kind, live::NodeIndex node,
             std::uint64_t amount);

class MachineReader {
public:
    MachineReader();

    // Needs the accounting cache's lock too. `managed` is fathom_partitions.
    void read(std::span<const std::string> managed, live::Machine& machine);

    // The kinds and partitions that jobs have named since then.
    void complete(live::Machine& machine) const;

    std::uint32_t index_of(const SlurmPartition& partition);

    // A typed GRES counts twice: as gres/gpu, and as gres/gpu:a100.
    live::Kind gres_kind(const char* name, const char* type = nullptr);
    [[nodiscard]] live::Kind gpu_kind() const { return gpu_kind_; }

    // As at the last reading. A node or partition that is newer has no type.
    [[nodiscard]] const NodeType* type_of(live::NodeIndex node) const;
    [[nodiscard]] std::span<const NodeGroup> groups_in(std::uint32_t partition) const;

    // A job's licenses and burst buffers, which no node holds.
    void add_pooled(const job_record& job, std::vector<live::Use>& uses);

private:
    void read_nodes(live::Machine& machine);
    void read_gres(xlist* gres_list, NodeType& type);
    void read_partitions(std::span<const std::string> managed, live::Machine& machine);
    void read_pools(live::Machine& machine);

    live::Catalog kinds_;
    live::Catalog partitions_;
    live::Kind gpu_kind_;
    std::vector<std::pair<int, live::Kind>> buffers_; // positions in Slurm's arrays of TRES
    std::vector<NodeType> types_;
    std::vector<std::uint32_t> type_of_node_;
    std::vector<std::vector<NodeGroup>> groups_; // by partition
};

} // namespace fathom::slurm
