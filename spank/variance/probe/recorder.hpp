// One thread's state transition graph. Calls add to it in private memory, and every 50 ms the sums
// move to the mapped file together with the operating system's signals.
#pragma once

#include "spank/variance/probe/calls.hpp"
#include "spank/variance/probe/counter_loader.hpp"
#include "spank/variance/probe/tight_loop.hpp"
#include "spank/variance/probe/track_writer.hpp"

namespace fathom::variance {

// How many of the next calls of each kind may pass without being timed.
struct Skips {
    std::uint32_t polls;
    std::uint32_t calls;
    SiteSet sites; // of those calls
};

class Recorder {
public:
    Recorder(Recording& recording, std::uint32_t track, TransitionPool& pool,
             const CounterSource* counters);

    // `left` is what remains of the skips that end_call gave.
    void begin_call(const void* site, std::uint64_t size, Role role, Skips left);
    Skips end_call();

    // Takes the time since then out of the present computation.
    void add_wait(Ticks start);

    // Counts what the thread did since its last call, and writes everything out. Like the
    // constructor, it is for on_own_stack.
    void finish();

private:
    bool continues_polling(Ticks now, Role role, std::uint32_t polls_left);
    bool continues_passing(Ticks now, const void* site, Role role, std::uint32_t calls_left);
    Transition& find(std::uint64_t key, const void* site, std::uint32_t size_class, Role role);
    Transition& add(std::uint64_t key, const void* site, std::uint32_t size_class, Role role);
    void end_sample(Ticks computation);
    void begin_sample();
    void write_out_aside();
    void write_out();
    void write_out(Transition& transition, float tick_length, Tally<Measure>& measured);

    Ticks boundary_ = 0; // when the present fragment began
    Ticks next_snapshot_ = 0;
    Transition* current_ = nullptr;
    const void* site_ = nullptr; // of the last call
    std::uint64_t state_ = 0;    // that site, and the call's size
    TransitionPool& pool_;

    Role role_ = Role::start; // of the last call
    Ticks computation_ = 0;   // before it
    std::uint32_t polls_let_pass_ = 0;
    Ticks poll_period_ = 0;
    Ticks microsecond_ = 0;

    const CounterSource* counters_;
    bool sampling_ = false;
    std::uint16_t work_class_ = 0;
    Ticks next_sample_ = 0;
    std::array<std::uint8_t, 256> leads_to_long_{}; // by state

    TightLoop loop_;
    std::array<std::uint16_t, 1024> buckets_{};
    std::uint16_t newest_ = 0;
    std::uint32_t transition_count_ = 0;
    std::array<Transition, 2> overflow_{}; // for communication and for IO

    pid_t process_;
    Recording& recording_;
    Snapshot snapshot_;
    double epoch_; // of the monotonic clock
    TrackWriter writer_;
};

} // namespace fathom::variance
