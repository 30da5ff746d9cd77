// Hardware counters for one thread: a group of events for each stage of the diagnosis, in turn.
#include "spank/variance/probe/counter_loader.hpp"

#include "spank/preload/aside.hpp"
#include "spank/variance/probe/counter_group.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

namespace fathom::variance {
namespace {

class StagedCounters {
public:
    bool load(const char* plan_text) {
        group_.forget();
        *this = {};
        thread_ = ::syscall(SYS_gettid);
        return plan_text != nullptr &&
               parse_plan(plan_text, plan_fingerprint(std::getenv(events_variable)), plan_) &&
               run(Stage::pipeline);
    }

    void begin_fragment() { began_ = is_own_thread() && group_.read(at_begin_); }

    std::uint64_t end_fragment() {
        const bool is_whole = began_ && is_own_thread() && group_.read(at_end_) &&
                              at_end_.time_displaced() == at_begin_.time_displaced();
        began_ = false;
        return is_whole ? add_fragment() : 0;
    }

    Counters end_period() {
        const Counters period = period_;
        period_ = {};
        if (is_own_thread() && !run(chooser_.next(period))) {
            run(Stage::pipeline);
        }
        return period;
    }

private:
    // A child of clone or _Fork runs no fork handler, and comes here without the events' pages.
    [[nodiscard]] bool is_own_thread() const { return ::syscall(SYS_gettid) == thread_; }

    // Where the events' pages are enough, the program's table of descriptors is never touched.
    bool open(const PlannedStage& planned) {
        bool is_open = false;
        if (!group_.needs_descriptor()) {
            preload::with_own_descriptors(
                [&] { is_open = group_.open(planned.events(), thread_, false); });
        }
        return is_open || group_.open(planned.events());
    }

    bool run(Stage stage) {
        const PlannedStage& planned = plan_[static_cast<std::size_t>(stage)];
        if (running_ == &planned && !group_.is_lost()) {
            return true;
        }
        began_ = false;
        running_ = open(planned) ? &planned : nullptr;
        if (running_ == nullptr) {
            group_.close();
        }
        return running_ != nullptr;
    }

    std::uint64_t add_fragment() {
        fragment_ = {};
        unsigned counted = 0;
        for (std::size_t index = 0; index < running_->size; ++index) {
            const PlannedEvent& event = running_->slots[index];
            const auto change =
                static_cast<std::int64_t>(at_end_.counts[index] - at_begin_.counts[index]);
            fragment_.values[event.quantity] += static_cast<float>(change) *
                                                static_cast<float>(event.weight) /
                                                PlannedEvent::unit_weight;
            counted |= 1U << event.quantity;
        }
        for (float& value : fragment_.values) {
            value = std::clamp(value, 0.0F, 1e18F);
        }
        const float instructions = fragment_[Quantity::instructions];
        period_.all_instructions += instructions;
        period_.all_cycles += fragment_[Quantity::cycles];
        for (std::size_t stall = 0; stall < period_.cycles.values.size(); ++stall) {
            if ((counted >> stall & 1) != 0) {
                period_.cycles.values[stall] += fragment_.values[stall];
                period_.instructions.values[stall] += instructions;
            }
        }
        return static_cast<std::uint64_t>(instructions);
    }

    long thread_ = 0;
    Plan plan_{};
    const PlannedStage* running_ = nullptr;
    CounterGroup group_;
    StageChooser chooser_;
    Counters period_;
    bool began_ = false;
    // Fragments begin and end on the program's stack, so their scratch space is here.
    GroupReading at_begin_;
    GroupReading at_end_;
    Tally<Quantity> fragment_;
};

constinit StagedCounters staged_counters;

constexpr CounterSource staged_source{[] { staged_counters.begin_fragment(); },
                                      [] { return staged_counters.end_fragment(); },
                                      [] { return staged_counters.end_period(); }};

} // namespace

const CounterSource* load_counters() {
    return staged_counters.load(std::getenv(plan_variable)) ? &staged_source : nullptr;
}

} // namespace fathom::variance
