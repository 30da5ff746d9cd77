// The stock priorities of one job that is lifted, or lately was. Slurm's job lock guards it.
//
// It outlasts its lift: the backfill scheduler copies the queue, yields its locks, and later writes
// the priorities that it copied back into the jobs.
#pragma once

#include "common/time.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

struct job_record;

namespace fathom::slurm {

// Not held, and not set by an admin.
bool is_computed(const job_record& job);
bool has_accounting_row(const job_record& job);

struct LiftedJob {
    struct Place {
        std::string partition;
        std::uint32_t stock = 0;
        std::uint32_t lift = 0;
    };

    std::uint32_t stock = 0; // these two of a job with one priority
    std::uint32_t lift = 0;
    std::vector<Place> places; // the lifts of a job with a priority for each partition
    std::uint32_t nice = 0;
    Timestamp last_lifted;
    std::optional<std::size_t> request; // its hash, from the first change on
    Timestamp changed;
    bool is_accounted = false; // slurmdbd may have been told of a lift
    bool is_spent = false;     // the lift cannot come back

    explicit LiftedJob(const job_record& job);
    // For a task that was split off this array, if it has a copy of a lift.
    [[nodiscard]] std::optional<LiftedJob> copy_in(const job_record& job) const;

    [[nodiscard]] bool is_lifted() const { return lift != 0 || !places.empty(); }
    [[nodiscard]] std::uint32_t stock_in(const job_record& job, const char* partition,
                                         std::uint32_t current) const;

    // Takes in what Slurm has done to the job, and says whether its priorities are as they were
    // left.
    bool follow(const job_record& job);
    // Sets `changed` if the job asks for something else than at the last call.
    void compare_request(const job_record& job);

    // These need the write lock.
    void raise(job_record& job, const std::string& partition, std::uint32_t priority);
    void put_back(job_record& job);

private:
    void write_stock(job_record& job);
};

} // namespace fathom::slurm
