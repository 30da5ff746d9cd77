// Shares one board's time among jobs by the slots that they hold.
#include "gres/broker/time_share.hpp"

#include <algorithm>

namespace fathom::vfpga {

void TimeShare::join(pid_t process, std::uint32_t job, unsigned slots) {
    processes_[process] = {.job = job};
    Job& known = jobs_.try_emplace(job, Job{.time = clock_ - lead}).first->second;
    known.slots = std::max(known.slots, slots);
}

void TimeShare::leave(pid_t process) {
    processes_.erase(process);
    std::erase_if(jobs_, [&](const auto& job) {
        return std::ranges::none_of(
            processes_, [&](const auto& entry) { return entry.second.job == job.first; });
    });
    if (holder_ && !jobs_.contains(*holder_)) {
        holder_.reset();
    }
}

void TimeShare::hear(pid_t process, const Message& message) {
    Process& sender = processes_.at(process);
    Job& job = jobs_.at(sender.job);
    if (message.say == Say::want) {
        // A wish that crossed a turn on its way has been met.
        sender.wants = sender.serial == 0;
    } else if (message.say == Say::give_back &&
               (sender.serial == 0 || sender.serial == message.serial)) {
        sender = {.job = sender.job, .wants = message.flag != 0};
    } else if (message.say == Say::overtime && holder_ == sender.job) {
        holder_is_alive_ = true;
    } else if (message.say == Say::overtime) {
        job.time = std::max(job.time, clock_ - lead) + Duration(overtime_period) / job.slots;
    }
}

void TimeShare::charge(Instant now) {
    std::optional<Duration> least;
    if (holder_) {
        Job& job = jobs_.at(*holder_);
        job.time += (now - charged_until_) / job.slots;
        least = job.time;
    }
    charged_until_ = now;
    if (const auto next = next_in_line()) {
        least = std::min(jobs_.at(*next).time, least.value_or(Duration::max()));
    }
    clock_ = std::max(clock_, least.value_or(clock_));
    // Idle time is not saved up.
    for (auto& entry : jobs_) {
        entry.second.time = std::max(entry.second.time, clock_ - lead);
    }
}

std::optional<std::uint32_t> TimeShare::next_in_line() const {
    std::optional<std::uint32_t> next;
    for (const auto& [id, process] : processes_) {
        if (process.wants && holder_ != process.job &&
            (!next || jobs_.at(process.job).time < jobs_.at(*next).time)) {
            next = process.job;
        }
    }
    return next;
}

bool TimeShare::holder_has_turns() const {
    return std::ranges::any_of(processes_,
                               [](const auto& entry) { return entry.second.serial != 0; });
}

void TimeShare::tell_holder(Turn turn, std::vector<Letter>& letters) {
    for (auto& [id, process] : processes_) {
        const bool gets_one = turn == Turn::alone || (process.wants && turn != Turn::none);
        if (holder_ != process.job || (process.serial == 0 ? !gets_one : process.turn == turn)) {
            continue;
        }
        if (process.serial == 0) {
            last_serial_ = last_serial_ % UINT32_MAX + 1;
            process.serial = last_serial_;
        }
        process.wants = false;
        process.turn = turn;
        letters.push_back({id, {.say = Say::turn, .turn = turn, .serial = process.serial}});
    }
}

Instant TimeShare::advance(Instant now, std::vector<Letter>& letters) {
    charge(now);
    if (std::exchange(holder_is_alive_, false) && taken_back_) {
        loses_board_ = std::min(now, *taken_back_ + longest_overtime) + deadline;
    }
    if (!holder_ || !holder_has_turns() || (taken_back_ && now >= loses_board_)) {
        for (auto& entry : processes_) {
            entry.second.serial = 0;
        }
        holder_.reset();
        taken_back_.reset();
        holder_ = jobs_.size() == 1 ? jobs_.begin()->first : next_in_line();
    }
    if (!holder_) {
        return Instant::max();
    }
    if (taken_back_) {
        return loses_board_;
    }
    const auto next = next_in_line();
    if (!next) {
        tell_holder(jobs_.size() == 1 ? Turn::alone : Turn::held, letters);
        return Instant::max();
    }
    const Job& holder = jobs_.at(*holder_);
    const Duration left = lead - (holder.time - jobs_.at(*next).time) * holder.slots;
    // A shorter wait is not worth a wake-up, and could round to no charge at all.
    if (left > std::chrono::microseconds(50)) {
        tell_holder(Turn::contested, letters);
        return now + left;
    }
    tell_holder(Turn::none, letters);
    taken_back_ = now;
    loses_board_ = now + deadline;
    return loses_board_;
}

} // namespace fathom::vfpga
