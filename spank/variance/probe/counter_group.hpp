// Events of the calling thread that the kernel counts together. Each is kept alive by a mapping of
// its page, not by a descriptor, which the program could notice, close or reuse.
#pragma once

#include "spank/variance/counters/plan.hpp"

namespace fathom::variance {

// Laid out as the kernel answers a read of a group.
struct GroupReading {
    std::uint64_t size = 0;
    std::uint64_t time_enabled = 0;
    std::uint64_t time_running = 0;
    std::array<std::uint64_t, most_events_of_a_stage> counts{};

    // If this grows between two readings, their counts miss a part of the time between them.
    [[nodiscard]] std::uint64_t time_displaced() const { return time_enabled - time_running; }
};

// The program may close any number and open a file under it, so each use checks what it is now.
struct EventDescriptor {
    long number = -1;
    std::uint64_t id = 0;

    [[nodiscard]] bool is_ours() const;
    void close();
};

// It has no destructor, since a forked child has a copy of it but none of its mappings.
class CounterGroup {
public:
    // Counts these events in place of the present ones, which stay if the kernel refuses. They are
    // those of the thread with that id, or of the calling one.
    bool open(std::span<const PlannedEvent> events, long thread = 0,
              bool may_keep_descriptor = true);
    void close();
    // For a forked child.
    void forget();

    // False if the events are not being counted.
    bool read(GroupReading& reading) const;
    [[nodiscard]] bool needs_descriptor() const { return needs_descriptor_; }
    // Whether the program has closed the descriptor that reading needs.
    [[nodiscard]] bool is_lost() const { return leader_.number >= 0 && !leader_.is_ours(); }

private:
    bool add(const PlannedEvent& event, long thread);
    bool move_leader_aside();

    std::array<void*, most_events_of_a_stage> pages_{};
    std::size_t size_ = 0;
    bool needs_descriptor_ = false;
    EventDescriptor leader_;
};

} // namespace fathom::variance
