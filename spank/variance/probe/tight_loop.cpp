// Samples a loop of quick calls.
#include "spank/variance/probe/tight_loop.hpp"

namespace fathom::variance {
namespace {

constexpr std::uint32_t batches_per_window = 32;

// A batch is as many windows long as fit in this many microseconds, from one up to a limit.
constexpr Ticks batch_time = 100;
constexpr Ticks most_windows = 4;

} // namespace

void TightLoop::begin_passing(Ticks now, Ticks microsecond) {
    filled_ = 0;
    if (now < timed_until_) {
        return;
    }
    window_time_ = 1;
    sites_ = {};
    for (const Sample& sample : window_) {
        window_time_ += sample.computation + sample.call;
        sites_.add(sample.transition->to);
    }
    batch_ = window_.size() *
             std::clamp<Ticks>(batch_time * microsecond / window_time_, 1, most_windows);
    batches_left_ = batches_per_window;
}

bool TightLoop::add_batch(std::uint32_t calls, Ticks elapsed, Ticks now, Ticks microsecond) {
    const bool as_expected =
        elapsed <= 2 * window_time_ * calls / window_.size() + interruption * microsecond;
    if (as_expected) {
        passed_calls_ += calls;
        passed_time_ += elapsed;
    } else {
        timed_until_ = now + caution * elapsed;
    }
    if (!as_expected || --batches_left_ == 0) {
        end_passing();
    }
    return as_expected;
}

void TightLoop::end_passing() {
    const auto scaled = [&](std::uint32_t time) { return time * passed_time_ / window_time_; };
    for (std::uint32_t index = 0; index < window_.size(); ++index) {
        const Sample& sample = window_[index];
        sample.transition->count += (passed_calls_ + index) / window_.size();
        sample.transition->computation += scaled(sample.computation);
        sample.transition->call += scaled(sample.call);
    }
    batches_left_ = 0;
    passed_calls_ = 0;
    passed_time_ = 0;
}

} // namespace fathom::variance
