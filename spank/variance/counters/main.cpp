// variance-events [LIST]: prints the probe's plan for the built-in events, or for a list as in
// FATHOM_VARIANCE_EVENTS. Any further lines are remarks for the user.
#include "common/text.hpp"
#include "spank/variance/counters/encoding.hpp"
#include "spank/variance/counters/events.hpp"
#include "spank/variance/probe/counter_group.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <set>

namespace fathom::variance {
namespace {

// The task waits for this program.
constexpr unsigned patience_in_seconds = 10;

// Only trying tells whether the kernel has the events, and the core room for all of them.
bool can_count(const PlannedStage& stage) {
    CounterGroup group;
    GroupReading reading;
    const bool counts = group.open(stage.events()) && group.read(reading);
    group.close();
    return counts;
}

class Planner {
public:
    explicit Planner(const char* list) : list_(list) {}

    // Empty if instructions or cycles cannot be counted.
    std::string plan() {
        std::string text = fmt::format("{},", plan_fingerprint(list_));
        PlannedStage common;
        if (!add(common, instructions, Quantity::instructions) ||
            !add(common, cycles, Quantity::cycles)) {
            remarks_.insert("no counters without an event each for instructions and cycles");
            return "";
        }
        for (std::uint8_t index = 0; index < static_cast<std::uint8_t>(Stage::count); ++index) {
            const PlannedStage stage = with_stalls(common, static_cast<Stage>(index));
            for (PlannedEvent event : stage.events()) {
                event.stage = index;
                PlannedEvent::visit(
                    event, [&](auto... field) { ((text += fmt::format("{},", field)), ...); });
            }
        }
        return text;
    }

    [[nodiscard]] const std::set<std::string>& remarks() const { return remarks_; }

private:
    PlannedStage with_stalls(PlannedStage planned, Stage stage) {
        for (std::size_t stall = 0; stall < stalls.size(); ++stall) {
            if (counts(stage, static_cast<Stall>(stall))) {
                add(planned, stalls[stall], static_cast<Quantity>(stall));
            }
        }
        return planned;
    }

    // Adds the first of the wish's events that can be counted beside those of the stage.
    bool add(PlannedStage& stage, const Wish& wish, Quantity quantity) {
        if (list_ == nullptr) {
            return std::ranges::any_of(wish.events, [&](const Event& event) {
                return event.name != nullptr &&
                       add(stage, encode_event(event.name, event.cycles), quantity);
            });
        }
        return std::ranges::any_of(split(list_, ", "), [&](std::string_view item) {
            const auto [key, name] = split_once(item, '=');
            if (key != wish.key) {
                return false;
            }
            const bool added = add(stage, encode_event(std::string(name), 1), quantity);
            if (!added) {
                remarks_.insert(fmt::format("cannot count {}", item));
            }
            return added;
        });
    }

    static bool add(PlannedStage& stage, const std::vector<PlannedEvent>& terms,
                    Quantity quantity) {
        PlannedStage larger = stage;
        for (PlannedEvent term : terms) {
            term.quantity = static_cast<std::uint8_t>(quantity);
            if (!larger.add(term)) {
                return false;
            }
        }
        if (terms.empty() || !can_count(larger)) {
            return false;
        }
        stage = larger;
        return true;
    }

    const char* list_;
    std::set<std::string> remarks_;
};

} // namespace
} // namespace fathom::variance

int main(int count, char** words) {
    ::alarm(fathom::variance::patience_in_seconds);
    fathom::variance::Planner planner(count > 1 ? words[1] : nullptr);
    fmt::print("{}\n", planner.plan());
    for (const std::string& remark : planner.remarks()) {
        fmt::print("{}\n", remark);
    }
}
