// The runtimes of each user's latest jobs, and what they suggest for the next.
#pragma once

#include "select/experience/forecast.hpp"
#include "select/job.hpp"

#include <unordered_map>
#include <vector>

namespace fathom::select {

// What makes jobs alike, in terms that outlast a restart.
struct Traits {
    std::uint64_t owner = 0; // the user; jobs of unknown users are grouped by their limit
    std::uint64_t kind = 0;
    Amount size = 0;
    Seconds limit{};

    bool operator==(const Traits&) const = default;
};

Traits traits_of(const Job& job);

class History {
public:
    static constexpr std::size_t most_owners = 10'000;
    static constexpr std::size_t most_runs = 128; // of each owner

    struct Run {
        std::uint64_t kind = 0;
        Amount size = 0;
        std::int32_t limit_s = 0;
        std::int32_t runtime_s = 0;
    };

    // How far an owner's jobs outrun their forecasts. It is averaged over time really run, so no
    // number of tiny jobs washes it out.
    struct Surprise {
        double log_ratio = 0;
        double weight_s = 0;
    };

    struct Owner {
        std::vector<Run> runs; // the oldest first
        Surprise surprise;
        std::uint64_t updated = 0; // counts the runs of all owners
    };

    void learn(const Traits& traits, Seconds runtime);

    // `survivors` counts the owner's running jobs with the same limit, by how long they have run.
    [[nodiscard]] Forecast forecast(const Traits& traits, const PerBin& survivors) const;

    // Changes whenever the owner's runs do.
    [[nodiscard]] std::uint64_t revision(std::uint64_t owner) const;

    // For saving and restoring.
    [[nodiscard]] const std::unordered_map<std::uint64_t, Owner>& owners() const { return owners_; }
    Owner& owner_of(std::uint64_t id);
    void add_run(Owner& owner, const Run& run);

private:
    [[nodiscard]] Votes votes_for(const Traits& traits, const Owner* owner) const;
    void count(const Run& run, float change);

    std::unordered_map<std::uint64_t, Owner> owners_;
    std::array<PerBin, runtime_bins> by_limit_{}; // every run that is kept, by limit and runtime
    std::uint64_t learned_ = 0;
};

} // namespace fathom::select
