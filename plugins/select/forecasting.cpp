// The thread that forecasts starts.
#include "plugins/select/forecasting.hpp"

namespace fathom::planner {
namespace {

// While no job is new or changed, forecasts are renewed after this many times what they cost.
constexpr int calm_factor = 100;
constexpr Seconds shortest_calm{5};
constexpr Seconds longest_calm_of_forecasts{30};

} // namespace

bool Forecasting::is_due() const {
    const auto plan = shared_.plan.load();
    return plan != nullptr && plan->pending > 0 &&
           (shared_.lacks_forecasts || std::chrono::abs(now() - forecast_) >= calm_);
}

// Null where stock's order holds.
select::LearningPolicy* Forecasting::policy() {
    if (auto setup = shared_.setup.load(); setup != setup_) {
        setup_ = std::move(setup);
        const Settings& settings = setup_->settings;
        policy_ = select::make_policy(settings.policy, {settings.max_wait, settings.model})
                      .value_or(nullptr);
    }
    return setup_->settings.mode == Mode::on ? dynamic_cast<select::LearningPolicy*>(policy_.get())
                                             : nullptr;
}

void Forecasting::step() {
    if (shared_.wants_scene) {
        return;
    }
    const auto scene = shared_.scene.exchange(nullptr);
    if (scene == nullptr) {
        shared_.wants_scene = is_due();
        return;
    }
    const forecast::CpuTime before = forecast::cpu_time();
    auto outlook = std::make_shared<const forecast::Outlook>(
        forecast::look_ahead(*scene, policy(), *shared_.outlook.load()));
    for (const auto& [id, prospect] : *outlook) {
        if (const live::Expectation& it = prospect.expectation; it.start) {
            shared_.waits.expect(id, prospect.submit, *it.from, *it.start, *it.by);
        }
    }
    shared_.outlook = std::move(outlook);
    shared_.lacks_forecasts = false;
    forecast_ = now();
    calm_ = std::clamp(std::chrono::ceil<Seconds>(calm_factor * (forecast::cpu_time() - before)),
                       shortest_calm, longest_calm_of_forecasts);
}

void Forecasting::finish() {
    shared_.scene.store(nullptr);
}

} // namespace fathom::planner
