// The limits of associations and QOS, and what running jobs have taken of them.
#pragma once

#include "select/simulation/tres.hpp"
#include "select/workload.hpp"

#include <array>
#include <string_view>
#include <unordered_map>

namespace fathom::simulation {

// Whether Limits may give this reason.
bool is_modelled_limit(std::string_view reason);

class Limits {
public:
    // The site must outlive it.
    explicit Limits(const select::Site& site);

    // False: no job ever meets a limit.
    [[nodiscard]] bool has_any() const { return has_any_; }

    // True: it may matter which nodes a job gets.
    [[nodiscard]] bool counts_nodes() const { return counts_nodes_; }

    // Slurm's reason why the job may not start now, as a literal; empty if it may. Unless its nodes
    // are given, each counts as one that no group has yet.
    [[nodiscard]] std::string_view obstacle_of(const select::PastJob& job,
                                               std::span<const select::NodeIndex> nodes = {}) const;

    // `held` is what the job was given, on these nodes.
    void start(const select::PastJob& job, const select::Demand& held,
               std::span<const select::NodeIndex> nodes);
    void stop(const select::PastJob& job, const select::Demand& held,
              std::span<const select::NodeIndex> nodes);

private:
    enum class Scope : std::uint8_t {
        qos_group,
        qos_job,
        qos_account,
        qos_user,
        association_group,
        association_own,
        association_job,
    };

    // A cap that bears on a job, and the jobs that count against it.
    struct Rule {
        Scope scope = Scope::qos_group;
        const select::Cap* cap = nullptr;
        std::uint64_t key = 0; // of their tally
        // What one of these limits, the cap does not.
        std::array<const select::Cap*, 2> overriding{};
    };

    struct Tally {
        select::Amount jobs = 0;
        select::Amount nodes = 0; // a node counts once, however many of the jobs are on it
        select::Amounts amounts;
        std::unordered_map<select::NodeIndex, select::Amount> jobs_on;
    };

    template <class Visit>
    void for_each_rule(const select::PastJob& job, Visit visit) const;
    [[nodiscard]] std::optional<TresType> excess_of(const select::PastJob& job,
                                                    std::span<const select::NodeIndex> nodes,
                                                    const Rule& rule, const Tally& tally) const;
    void count(const select::PastJob& job, const select::Demand& held,
               std::span<const select::NodeIndex> nodes, select::Amount sign);

    const select::Site* site_;
    std::vector<TresType> types_;
    bool has_any_ = false;
    bool counts_nodes_ = false;
    std::array<std::unordered_map<std::uint64_t, Tally>, 7> tallies_; // of each scope
    Tally nothing_;
};

} // namespace fathom::simulation
