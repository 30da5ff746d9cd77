// Reads what only forecasts and advice need of a job. Needs a lock.
#pragma once

#include "plugins/slurm/records.hpp"
#include "select/forecast/scene.hpp"

namespace fathom::slurm {

// All but its constraint.
live::Terms terms_of(const job_record& job);

// The nodes that jobs' features, --nodelist and --exclude leave them, worked out once for each
// combination.
class Constraints {
public:
    // live::no_term if the job has none, or if there are too many.
    std::uint32_t number_of(const job_record& job);

    [[nodiscard]] const std::vector<forecast::Constraint>& all() const { return all_; }

    // Whether it should start afresh, with every job read again.
    [[nodiscard]] bool is_stale() const;

private:
    std::unordered_map<std::string, std::uint32_t> numbers_;
    std::vector<forecast::Constraint> all_;
    std::size_t nodes_ = 0; // in all of them
    Timestamp began_ = now();
};

} // namespace fathom::slurm
