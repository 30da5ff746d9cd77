#include "select/mrsch/mrsch.hpp"

#include "select/mrsch/model.hpp"

namespace fathom::select {

MrschPolicy::MrschPolicy(mrsch::Network network, std::optional<Seconds> max_wait)
    : LearningPolicy({.max_wait = max_wait}), network_(std::move(network)) {
    knowledge_.forecast = [this](const Job& job) -> const Forecast& {
        return experience().forecast(job);
    };
}

void MrschPolicy::decide(const Snapshot& snapshot, Decision& decision) {
    experience().observe(snapshot);
    // The machine takes time to drain for an overdue job, so it begins a little early.
    constexpr double due = 0.7;
    knowledge_.max_wait = due * experience().max_wait();
    agent_.decide(snapshot, knowledge_, decision, {}, coach_);
}

Result<std::unique_ptr<Policy>> make_mrsch(const PolicyOptions& options) {
    return mrsch::read_model(options.model).map([&](mrsch::Network network) {
        return std::unique_ptr<Policy>(
            std::make_unique<MrschPolicy>(std::move(network), options.max_wait));
    });
}

} // namespace fathom::select
