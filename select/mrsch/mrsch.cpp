#include "select/mrsch/mrsch.hpp"

#include "select/mrsch/model.hpp"

namespace fathom::select {

MrschPolicy::MrschPolicy(mrsch::Network network, std::optional<Seconds> max_wait)
    : network_(std::move(network)), experience_{[this](const Job& job) {
                                                    return predictor_->predict(job, Seconds(0));
                                                },
                                                max_wait.value_or(std::chrono::days(5))},
      predictor_(make_policy("plan", {}).value()) {}

void MrschPolicy::decide(const Snapshot& snapshot, Decision& decision) {
    agent_.decide(snapshot, experience_, decision, {}, coach_);
}

void MrschPolicy::learn(const Job& job, Timestamp start, Timestamp end) {
    predictor_->learn(job, start, end);
}

Seconds MrschPolicy::predict(const Job& job, Seconds elapsed) const {
    return predictor_->predict(job, elapsed);
}

Result<std::unique_ptr<Policy>> make_mrsch(const PolicyOptions& options) {
    return mrsch::read_model(options.model).map([&](mrsch::Network network) {
        return std::unique_ptr<Policy>(
            std::make_unique<MrschPolicy>(std::move(network), options.max_wait));
    });
}

} // namespace fathom::select
