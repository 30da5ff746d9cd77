// The events that the probe counts at each stage, as the kernel numbers them. variance-events looks
// their names up before a task starts, so that the job's processes load no library for that.
#pragma once

#include "spank/variance/topdown.hpp"

#include <charconv>
#include <span>
#include <string_view>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace fathom::variance {

// Replaces the built-in events: "instructions=EVENT,cycles=EVENT,backend=EVENT,...", or "off".
inline constexpr const char* events_variable = "FATHOM_VARIANCE_EVENTS";

// The plan: its fingerprint and then the fields of each event, in decimal, each followed by a
// comma.
inline constexpr const char* plan_variable = "FATHOM_VARIANCE_PLAN";

// What an event's count is added to. The stalls come first, in the order of Stall.
enum class Quantity : std::uint8_t {
    instructions = static_cast<std::uint8_t>(Stall::count),
    cycles,
    count,
};

// All that a plan can say of an event. It cannot ask for samples or signals.
struct PlannedEvent {
    enum Excluded : std::uint8_t { user = 1, kernel = 2, hypervisor = 4, host = 8, guest = 16 };
    static constexpr float unit_weight = 1e6F;

    std::uint8_t stage = 0;
    std::uint8_t quantity = 0;
    std::uint8_t excluded = 0;
    std::int32_t weight = 0; // of one count, in millionths
    std::uint32_t type = 0;
    std::array<std::uint64_t, 3> config{};

    // Passes the fields in the order of the text.
    template <typename Event, typename Visitor>
    static auto visit(Event& event, Visitor visitor) {
        return visitor(event.stage, event.quantity, event.excluded, event.weight, event.type,
                       event.config[0], event.config[1], event.config[2]);
    }
};

inline constexpr std::size_t most_events_of_a_stage = 8;

struct PlannedStage {
    std::array<PlannedEvent, most_events_of_a_stage> slots{};
    std::size_t size = 0;

    [[nodiscard]] std::span<const PlannedEvent> events() const { return {slots.data(), size}; }

    bool add(const PlannedEvent& event) {
        if (size == slots.size()) {
            return false;
        }
        slots[size++] = event;
        return true;
    }
};

using Plan = std::array<PlannedStage, static_cast<std::size_t>(Stage::count)>;

// Of the format, the processor's model and events_variable, which may be null. A script can change
// that variable after the plan was made, and mpirun can carry the plan to another kind of node.
inline std::uint64_t plan_fingerprint(const char* chosen_events) {
    constexpr std::uint64_t format = 1;
    std::array<unsigned, 4> model{};
#ifdef __x86_64__
    __cpuid(1, model[0], model[1], model[2], model[3]);
#endif
    std::uint64_t hash = format << 32 | model[0];
    for (const char letter : std::string_view(chosen_events != nullptr ? chosen_events : "")) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return hash;
}

// Whether the text is a whole plan with this fingerprint. It may be anything.
inline bool parse_plan(std::string_view text, std::uint64_t fingerprint, Plan& plan) {
    const char* next = text.data();
    const char* end = next + text.size();
    const auto take = [&](auto& number) {
        const auto [rest, error] = std::from_chars(next, end, number);
        if (error != std::errc() || rest == end || *rest != ',') {
            return false;
        }
        next = rest + 1;
        return true;
    };
    plan = {};
    if (std::uint64_t made_for = 0; !take(made_for) || made_for != fingerprint) {
        return false;
    }
    while (next != end) {
        PlannedEvent event;
        if (!PlannedEvent::visit(event, [&](auto&... field) { return (take(field) && ...); }) ||
            event.stage >= plan.size() ||
            static_cast<Quantity>(event.quantity) >= Quantity::count ||
            !plan[event.stage].add(event)) {
            return false;
        }
    }
    return std::ranges::all_of(plan, [](const PlannedStage& stage) { return stage.size > 0; });
}

} // namespace fathom::variance
