// What a policy learns at a site: how long jobs run, and how long a wait is too long.
#pragma once

#include "select/experience/wait_bound.hpp"

namespace fathom::select {

class Experience {
public:
    explicit Experience(std::optional<Seconds> max_wait) : set_max_wait_(max_wait) {}

    // Call it at each pass, before asking anything.
    void observe(const Snapshot& snapshot) {
        forecaster_.observe(snapshot);
        bound_.observe(snapshot, forecaster_);
        patience_ = 1 + patience_under_fair_share * snapshot.share_weight;
    }

    void learn(const Job& job, Seconds runtime) { forecaster_.learn(job, runtime); }

    // The reference holds until the next call that is not const.
    [[nodiscard]] const Forecast& forecast(const Job& job) const {
        return forecaster_.forecast(job);
    }

    [[nodiscard]] Seconds predict(const Job& job, Seconds elapsed) const {
        return std::min(forecast(job).mean_after(elapsed, job.limit), job.limit);
    }

    [[nodiscard]] const History& history() const { return forecaster_.history(); }

    // The site's setting, or else the bound derived from history.
    [[nodiscard]] RealSeconds max_wait() const {
        return set_max_wait_ ? std::max(*set_max_wait_, Seconds(1)) : patience_ * bound_.value();
    }

    [[nodiscard]] std::string save() const;
    Status load(std::string_view saved);

private:
    // Fair share itself makes the longest waits longer than first come, first served does.
    static constexpr double patience_under_fair_share = 0.65;

    std::optional<Seconds> set_max_wait_;
    double patience_ = 1;
    Forecaster forecaster_;
    WaitBound bound_;
};

// A policy that predicts, learns, saves and loads through an Experience.
class LearningPolicy : public Policy {
public:
    explicit LearningPolicy(const PolicyOptions& options) : experience_(options.max_wait) {}

    void learn(const Job& job, Timestamp start, Timestamp end) override {
        experience_.learn(job, end - start);
    }

    [[nodiscard]] Seconds predict(const Job& job, Seconds elapsed) const override {
        return experience_.predict(job, elapsed);
    }

    [[nodiscard]] RealSeconds max_wait() const override { return experience_.max_wait(); }

    [[nodiscard]] std::string save() const override { return experience_.save(); }
    Status load(std::string_view saved) override { return experience_.load(saved); }

    Experience& experience() { return experience_; }

private:
    Experience experience_;
};

} // namespace fathom::select
