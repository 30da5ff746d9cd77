// The threads that Fathom has in slurmctld.
#include "plugins/select/worker.hpp"
#include "plugins/slurm/controller.hpp"
#include "tests/support/catch.hpp"

#include <atomic>
#include <future>
#include <thread>

// All that a worker asks of slurmctld.
namespace fathom::slurm {

void log_error(std::string_view) noexcept {}

bool is_stopping() {
    return false;
}

} // namespace fathom::slurm

namespace fathom::test {

TEST_CASE("a worker that is started while it finishes goes on with the new task") {
    static planner::Worker& worker = *new planner::Worker;
    std::atomic<bool> has_stepped = false;
    std::promise<void> finishing;
    std::promise<void> started_again;
    std::promise<void> stepping_again;
    const auto step = [&] {
        has_stepped = true;
        has_stepped.notify_all();
    };
    const auto finish = [&] {
        finishing.set_value();
        started_again.get_future().wait();
    };
    worker.start("first", {step, finish});
    worker.wake();
    has_stepped.wait(false);
    const std::jthread stopping([] { worker.stop(); });
    finishing.get_future().wait();

    std::once_flag once;
    worker.start("second",
                 {[&] { std::call_once(once, [&] { stepping_again.set_value(); }); }, [] {}});
    started_again.set_value();
    CHECK(stepping_again.get_future().wait_for(std::chrono::seconds(30)) ==
          std::future_status::ready);
    worker.stop();
}

} // namespace fathom::test
