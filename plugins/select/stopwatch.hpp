// Measures what a pass costs.
#pragma once

#include <chrono>

namespace fathom::planner {

// Adds the time until its end to a total.
class Stopwatch {
public:
    explicit Stopwatch(std::chrono::microseconds& total) : total_(total) {}
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;
    ~Stopwatch() { total_ += std::chrono::ceil<std::chrono::microseconds>(Clock::now() - began_); }

private:
    using Clock = std::chrono::steady_clock;

    std::chrono::microseconds& total_;
    Clock::time_point began_ = Clock::now();
};

} // namespace fathom::planner
