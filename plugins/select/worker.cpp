// A thread in slurmctld that repeats one step until slurmctld stops.
#include "plugins/select/worker.hpp"

#include "plugins/slurm/controller.hpp"

#include <pthread.h>

#include <thread>
#include <utility>

namespace fathom::planner {
namespace {

using namespace std::chrono_literals;

constexpr auto tick = 200ms;

// After each step the thread rests this many times as long, so it takes 4% of a core at most.
constexpr int rest_factor = 24;
constexpr std::chrono::nanoseconds longest_rest = 5s;

constexpr auto patience_at_exit = 3s;

std::chrono::nanoseconds thread_cpu_time() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return Seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

Status attempt(const std::function<void()>& work) {
    return without_exceptions([&] {
        work();
        return Status();
    });
}

} // namespace

bool Complaint::unless(const Status& status) {
    const std::string message = status ? "" : status.error().message;
    if (!status && message != last_) {
        slurm::log_error(message);
    }
    last_ = message;
    return status.has_value();
}

void Worker::start(const char* name, Task task) {
    const std::scoped_lock lock(mutex_);
    stopping_ = false;
    // A thread that is past its last step takes the task when it has finished.
    if (!stepping_) {
        next_ = std::move(task);
    }
    if (!running_) {
        std::thread thread([this] { run(); });
        ::pthread_setname_np(thread.native_handle(), name);
        thread.detach();
        running_ = true;
    }
}

void Worker::wake() {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
    changed_.notify_all();
}

void Worker::stop() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    next_.reset();
    changed_.notify_all();
    changed_.wait_for(lock, patience_at_exit, [&] { return !running_; });
}

// Returns whether to go on.
bool Worker::pause(std::chrono::nanoseconds last_step) {
    const auto rest = std::min(last_step * rest_factor, longest_rest);
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, rest, [&] { return stopping_; });
    changed_.wait_for(lock, tick - rest, [&] { return stopping_ || woken_; });
    woken_ = false;
    stepping_ = !stopping_ && !slurm::is_stopping();
    return stepping_;
}

std::optional<Worker::Task> Worker::take_task() {
    const std::scoped_lock lock(mutex_);
    running_ = next_.has_value();
    stepping_ = running_;
    changed_.notify_all();
    return std::exchange(next_, std::nullopt);
}

void Worker::run() {
    while (const auto task = take_task()) {
        Complaint complaint;
        for (std::chrono::nanoseconds spent{}; pause(spent);) {
            const auto before = thread_cpu_time();
            complaint.unless(attempt(task->step));
            spent = thread_cpu_time() - before;
        }
        complaint.unless(attempt(task->finish));
    }
}

} // namespace fathom::planner
