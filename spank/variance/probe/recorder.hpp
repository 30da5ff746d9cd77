// One thread's state transition graph. Calls add to it in private memory, and every 50 ms the sums
// move to the mapped file together with the operating system's signals.
#pragma once

#include "spank/variance/probe/counter_source.hpp"
#include "spank/variance/probe/signals.hpp"
#include "spank/variance/probe/track_writer.hpp"

namespace fathom::variance {

enum class Role : std::uint8_t {
    communication, // any call that may wait for another rank or thread
    poll,          // one that returns at once, and is called in a loop
    io,
    start,  // of MPI or OpenSHMEM
    finish, // likewise
};

// The computation after one call, and the next call.
struct alignas(64) Transition {
    std::uint64_t key;
    Ticks computation; // these three since the last snapshot
    Ticks call;
    std::uint32_t count;
    std::uint16_t next_in_bucket;
    std::uint16_t next_of_thread;
    const void* from;
    const void* to;
    Series* series;
    std::uint16_t size_class;
    std::uint16_t work_class;
    std::uint8_t seen; // up to a few
    bool is_io;
};

// Shared by a process's threads. Number 0 stands for none.
struct TransitionPool {
    static constexpr std::uint32_t size = 8192;
    std::uint32_t count;
    std::array<Transition, size> items;
};

class Recorder {
public:
    Recorder(Recording& recording, std::uint32_t track, TransitionPool& pool,
             const CounterSource* counters);

    // `polls_left` is how many of the polls that end_call let pass were not made.
    void begin_call(const void* site, std::uint64_t size, Role role, std::uint32_t polls_left);

    // Returns how many polls may now pass without being timed.
    std::uint32_t end_call();

    // Counts what the thread did since its last call, and writes everything out.
    void finish();

private:
    bool continues_polling(Ticks now, Role role, std::uint32_t polls_left);
    Transition& find(std::uint64_t key, const void* site, std::uint32_t size_class, Role role);
    Transition& add(std::uint64_t key, const void* site, std::uint32_t size_class, Role role);
    void end_sample(Ticks computation);
    void begin_sample();
    void write_out();
    void write_out(Transition& transition, float tick_length, Tally<Measure>& measured);

    Ticks boundary_ = 0; // when the present fragment began
    Ticks next_snapshot_ = 0;
    Transition* current_ = nullptr;
    const void* site_ = nullptr; // of the last call
    std::uint64_t state_ = 0;    // that site, and the call's size
    TransitionPool& pool_;

    bool polling_ = false; // the last call was a poll
    std::uint32_t polls_let_pass_ = 0;
    Ticks poll_period_ = 0;
    Ticks microsecond_ = 0;

    const CounterSource* counters_;
    bool sampling_ = false;
    std::uint16_t work_class_ = 0;
    Ticks next_sample_ = 0;
    std::array<std::uint8_t, 256> leads_to_long_{}; // by state

    std::array<std::uint16_t, 1024> buckets_{};
    std::uint16_t newest_ = 0;
    std::array<Transition, 2> overflow_{}; // for communication and for IO

    Recording& recording_;
    Snapshot snapshot_;
    double epoch_; // of the monotonic clock
    TrackWriter writer_;
};

} // namespace fathom::variance
