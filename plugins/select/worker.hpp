// A thread in slurmctld that repeats one step until slurmctld stops.
#pragma once

#include "common/error.hpp"

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

namespace fathom::planner {

// Logs a failure when it is new, so that a lasting one does not fill the log.
class Complaint {
public:
    // Returns whether all is well.
    bool unless(const Status& status);

private:
    std::string last_;
};

// Must never be destroyed: its thread may be stuck when slurmctld exits.
class Worker {
public:
    struct Task {
        std::function<void()> step;
        std::function<void()> finish;
    };

    // Does nothing while an earlier task goes on.
    void start(const char* name, Task task);

    // Runs the next step soon.
    void wake();

    // Waits for the thread to finish, but not for long.
    void stop();

private:
    std::optional<Task> take_task();
    void run();
    bool pause(std::chrono::nanoseconds last_step);

    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<Task> next_;
    bool running_ = false;  // there is a thread
    bool stepping_ = false; // its task will take another step
    bool woken_ = false;
    bool stopping_ = false;
};

} // namespace fathom::planner
