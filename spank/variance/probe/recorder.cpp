// One thread's state transition graph. begin_call and end_call run for every call of the program.
#include "spank/variance/probe/recorder.hpp"

#include "spank/preload/machine.hpp"
#include "spank/preload/seccomp.hpp"
#include "spank/preload/system.hpp"
#include "spank/variance/probe/sites.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace fathom::variance {
namespace {

// The rate of ticks is unknown until the first snapshot, which this makes early at any rate.
constexpr Ticks first_period = 1 << 19;

// Polls less than this many microseconds apart are a loop, of which only some are timed:
// fewer still if several fit in a microsecond.
constexpr Ticks loop_gap = 2;
constexpr std::uint32_t untimed_polls = 63;
constexpr std::uint32_t untimed_quick_polls = 255;

// Reading counters takes about a microsecond, so it is for fragments of this many microseconds,
// and for one shorter one in each sample period.
constexpr Ticks long_fragment = 400;
constexpr Ticks sample_period = 1000;
constexpr std::uint64_t fewest_instructions = 200'000;

// A transition earns a series once it has recurred: in several snapshots or, if it takes this many
// seconds of one, in that one.
constexpr std::uint8_t times_seen = 3;
constexpr float major_time = 200e-6F;

// This many take 192 KB.
constexpr std::uint32_t most_transitions_of_thread = 3072;

// A logarithm with `fraction_bits` binary places, as in the leading bits of a float. The calls'
// path has no floating-point arithmetic, whose flags are the program's.
std::uint32_t class_of(std::uint64_t amount, int fraction_bits) {
    constexpr std::uint32_t bias = 127;
    const int zeroes = std::countl_zero(amount | 1);
    const auto leading = static_cast<std::uint32_t>(amount << zeroes >> (63 - fraction_bits));
    return amount != 0 ? ((bias + 62 - zeroes) << fraction_bits) + leading : 0;
}

std::uint64_t mix(std::uint64_t value) {
    return value * 0x9e3779b97f4a7c15;
}

bool may_pass(Role role) {
    return role <= Role::lock;
}

Skips skips_of(const TightLoop& loop) {
    return {.calls = loop.batch() - 1, .sites = loop.sites()};
}

// Ticks of different cores can be slightly out of step.
Ticks since(Ticks earlier, Ticks now) {
    return now > earlier ? now - earlier : 0;
}

} // namespace

Recorder::Recorder(Recording& recording, std::uint32_t track, TransitionPool& pool,
                   const CounterSource* counters)
    : pool_(pool), counters_(counters), process_(preload::process_id()), recording_(recording),
      snapshot_(take_snapshot({})),
      epoch_(seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_MONOTONIC)),
      writer_(recording, track, epoch_ + snapshot_.wall) {
    current_ = overflow_.data();
    overflow_[1].is_io = true;
    boundary_ = snapshot_.taken;
    next_snapshot_ = boundary_ + first_period;
}

void Recorder::begin_call(const void* site, std::uint64_t size, Role role, Skips left) {
    const Ticks now = ticks();
    if (role_ == Role::poll && continues_polling(now, role, left.polls)) {
        return;
    }
    const bool follows_untimed = loop_.is_passing();
    if (follows_untimed && continues_passing(now, site, role, left.calls)) {
        return;
    }
    computation_ = since(boundary_, now);
    if (counters_ != nullptr) [[unlikely]] {
        end_sample(computation_);
    }
    // Half an octave, since exact sizes split most programs' fragments into groups too small to
    // judge.
    const std::uint32_t size_class = class_of(size, 1);
    const std::uint64_t state = mix(reinterpret_cast<std::uintptr_t>(site) * 512 + size_class);
    if (follows_untimed) [[unlikely]] {
        // The state that it came from is unknown, so it has no edge and starts no window.
        current_ = &overflow_[role == Role::io ? 1 : 0];
        computation_ = TightLoop::quick * microsecond_;
    } else {
        current_ = &find(state ^ mix((state_ >> 7) + work_class_), site, size_class, role);
        current_->computation += computation_;
        ++current_->count;
    }
    site_ = site;
    state_ = state;
    boundary_ = now;
    role_ = role;
}

// The call that ends one batch is the first of the next.
bool Recorder::continues_passing(Ticks now, const void* site, Role role, std::uint32_t calls_left) {
    const Ticks elapsed = since(boundary_, now);
    boundary_ = now;
    if (!loop_.add_batch(loop_.batch() - calls_left, elapsed, now, microsecond_)) {
        overflow_[0].computation += elapsed;
    } else if (loop_.is_passing() && !(may_pass(role) && loop_.sites().has(site))) {
        loop_.end_passing();
    }
    return loop_.is_passing();
}

// A loop of polls is one wait, and adds to the call with which it began.
bool Recorder::continues_polling(Ticks now, Role role, std::uint32_t polls_left) {
    const Ticks elapsed = since(boundary_, now);
    const Ticks polled = std::min((polls_let_pass_ - polls_left) * poll_period_, elapsed);
    const bool in_loop = role == Role::poll && elapsed <= 2 * polled + loop_gap * microsecond_;
    // A loop that outlasted its untimed polls has not ended, so a long gap in it was preemption.
    const bool still_polling = role == Role::poll && polls_let_pass_ != 0;
    const Ticks waited = in_loop || still_polling ? elapsed : polled;
    current_->call += waited;
    boundary_ += waited;
    poll_period_ = in_loop ? elapsed / (polls_let_pass_ + 1) : 0;
    const std::uint32_t untimed =
        4 * poll_period_ < microsecond_ ? untimed_quick_polls : untimed_polls;
    polls_let_pass_ = in_loop ? untimed : 0;
    return in_loop || still_polling;
}

Skips Recorder::end_call() {
    if (loop_.is_passing()) {
        return skips_of(loop_);
    }
    const Ticks now = ticks();
    const Ticks call = since(boundary_, now);
    current_->call += call;
    boundary_ = now;
    if (polls_let_pass_ != 0) {
        poll_period_ = std::max(poll_period_, std::min(call, loop_gap * microsecond_));
    }
    if (now >= next_snapshot_) [[unlikely]] {
        write_out_aside();
    }
    if (may_pass(role_) && computation_ + call < TightLoop::quick * microsecond_) {
        loop_.add_quick(*current_, computation_, call, now, microsecond_);
        if (loop_.is_passing()) {
            return skips_of(loop_);
        }
    } else {
        loop_.add_other(computation_ + call, now, microsecond_);
    }
    if (counters_ != nullptr) [[unlikely]] {
        begin_sample();
    }
    return {.polls = polls_let_pass_};
}

void Recorder::add_wait(Ticks start) {
    const Ticks waited = since(std::max(start, boundary_), ticks());
    (current_->is_io ? overflow_[0] : *current_).call += waited;
    boundary_ += waited;
}

void Recorder::finish() {
    begin_call(nullptr, 0, Role::finish, {});
    write_out();
}

Transition& Recorder::find(std::uint64_t key, const void* site, std::uint32_t size_class,
                           Role role) {
    for (std::uint16_t index = buckets_[key >> 54]; index != 0;) {
        Transition& transition = pool_.items[index];
        if (transition.key == key) [[likely]] {
            return transition;
        }
        index = transition.next_in_bucket;
    }
    return add(key, site, size_class, role);
}

[[gnu::noinline]] Transition& Recorder::add(std::uint64_t key, const void* site,
                                            std::uint32_t size_class, Role role) {
    const std::uint32_t index = transition_count_ < most_transitions_of_thread
                                    ? claim(pool_.count, TransitionPool::size) + 1
                                    : TransitionPool::size;
    if (index >= TransitionPool::size) {
        return overflow_[role == Role::io ? 1 : 0];
    }
    std::uint16_t& bucket = buckets_[key >> 54];
    pool_.items[index] = {
        .key = key,
        .next_in_bucket = bucket,
        .next_of_thread = newest_,
        .from = site_,
        .to = site,
        .size_class = static_cast<std::uint16_t>(size_class),
        .work_class = work_class_,
        .is_io = role == Role::io,
    };
    ++transition_count_;
    // A signal handler may jump out at any moment, and the thread goes on being recorded.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    bucket = newest_ = static_cast<std::uint16_t>(index);
    return pool_.items[index];
}

// The graph tells beforehand whether the coming computation is long enough to be worth counting.
[[gnu::noinline]] void Recorder::begin_sample() {
    if (role_ != Role::poll && (leads_to_long_[state_ >> 56] > 0 || boundary_ >= next_sample_)) {
        if (const preload::Permit permit; permit) {
            const preload::KeepErrno keep;
            counters_->begin_fragment();
            sampling_ = true;
        }
        next_sample_ = boundary_ + sample_period * microsecond_;
    }
}

[[gnu::noinline]] void Recorder::end_sample(Ticks computation) {
    std::uint8_t& credit = leads_to_long_[state_ >> 56];
    credit = computation >= long_fragment * microsecond_ ? 2 : credit / 2;
    work_class_ = 0;
    if (!std::exchange(sampling_, false)) {
        return;
    }
    if (const preload::Permit permit; permit) {
        const preload::KeepErrno keep;
        const preload::KeepFloatingPoint keep_flags;
        const std::uint64_t instructions = counters_->end_fragment();
        // Sixteen classes to an octave put counts within about 5% of each other together.
        work_class_ = instructions >= fewest_instructions ? class_of(instructions, 4) : 0;
    }
}

[[gnu::noinline]] void Recorder::write_out_aside() {
    next_snapshot_ = boundary_ + first_period;
    // A child of vfork, _Fork or clone has this recorder, but no business with the file.
    if (const preload::Permit permit;
        permit && preload::process_id() == process_ && !preload::has_unseen_filter()) {
        preload::on_own_stack([&] { write_out(); });
    }
}

void Recorder::write_out() {
    const Snapshot snapshot = take_snapshot(snapshot_);
    current_->call += since(boundary_, snapshot.taken);
    boundary_ = snapshot.taken;
    if (snapshot.taken <= snapshot_.taken || snapshot.wall <= snapshot_.wall) {
        snapshot_ = snapshot;
        return;
    }
    Tally<Measure> measured = between(snapshot_, snapshot);
    const double tick_length =
        (snapshot.wall - snapshot_.wall) / static_cast<double>(snapshot.taken - snapshot_.taken);
    for (std::uint16_t index = newest_; index != 0; index = pool_.items[index].next_of_thread) {
        write_out(pool_.items[index], static_cast<float>(tick_length), measured);
    }
    for (Transition& transition : overflow_) {
        write_out(transition, static_cast<float>(tick_length), measured);
    }
    if (counters_ != nullptr) {
        writer_.add(counters_->end_period());
    }
    writer_.advance(measured, epoch_ + snapshot.wall, present_cpu());
    snapshot_ = snapshot;
    next_snapshot_ = boundary_ + static_cast<Ticks>(shortest_interval / tick_length);
    microsecond_ = static_cast<Ticks>(1e-6 / tick_length);
}

void Recorder::write_out(Transition& transition, float tick_length, Tally<Measure>& measured) {
    if (transition.computation == 0 && transition.call == 0 && transition.count == 0) {
        return;
    }
    const Fragments fragments{static_cast<float>(transition.count),
                              static_cast<float>(transition.computation) * tick_length,
                              static_cast<float>(transition.call) * tick_length};
    measured[Measure::computation] += fragments.computation;
    measured[transition.is_io ? Measure::io : Measure::communication] += fragments.call;

    const bool is_major = fragments.computation + fragments.call >= major_time;
    const std::uint32_t recurrences = is_major ? transition.count : 1;
    transition.seen = std::min<std::uint32_t>(transition.seen + recurrences, times_seen);
    if (transition.series == nullptr && transition.seen == times_seen && transition.to != nullptr) {
        transition.series = writer_.new_series(is_major);
        if (Series* series = transition.series) {
            series->from = locate(recording_, transition.from);
            series->to = locate(recording_, transition.to);
            series->size_class = transition.size_class;
            series->work_class = transition.work_class;
            series->is_io = transition.is_io ? 1 : 0;
        }
    }
    if (transition.series != nullptr) {
        writer_.add(*transition.series, fragments);
    }
    transition.count = 0;
    transition.computation = 0;
    transition.call = 0;
}

} // namespace fathom::variance
