// Shares one board's time among jobs by the slots that they hold. Each job has a virtual time,
// which advances by the time that it has the board, divided by its slots; whoever is furthest
// behind goes next. A job that wants nothing is passed over, so its time is lent at once.
#pragma once

#include "gres/protocol.hpp"

#include <sys/types.h>

#include <map>
#include <optional>
#include <vector>

namespace fathom::vfpga {

struct Letter {
    pid_t to = 0;
    Message message;
};

class TimeShare {
public:
    // How far a holder may get ahead of a waiting job. It is also the head start of a job that
    // was idle, which lets a light one in after the holder's running kernel.
    static constexpr std::chrono::milliseconds lead{20};
    // A holder that is stopped answers nothing.
    static constexpr auto deadline = overtime_period + std::chrono::milliseconds(50);

    void join(pid_t process, std::uint32_t job, unsigned slots);
    void leave(pid_t process);
    void hear(pid_t process, const Message& message);

    // Adds what to tell the processes, and returns when to call again if nothing is heard.
    Instant advance(Instant now, std::vector<Letter>& letters);

private:
    struct Process {
        std::uint32_t job = 0;
        bool wants = false;
        Turn turn = Turn::none;
        std::uint32_t serial = 0; // of the turn that it has not given back; 0 for none
    };
    struct Job {
        unsigned slots = 1;
        Duration time{};
    };

    void charge(Instant now);
    [[nodiscard]] std::optional<std::uint32_t> next_in_line() const;
    [[nodiscard]] bool holder_has_turns() const;
    void tell_holder(Turn turn, std::vector<Letter>& letters);

    std::map<pid_t, Process> processes_;
    std::map<std::uint32_t, Job> jobs_;
    std::optional<std::uint32_t> holder_;
    std::optional<Instant> taken_back_;
    Instant loses_board_; // once its turn is taken back
    bool holder_is_alive_ = false;
    Instant charged_until_;
    Duration clock_{}; // the least virtual time among the jobs that hold or want the board
    std::uint32_t last_serial_ = 0;
};

} // namespace fathom::vfpga
