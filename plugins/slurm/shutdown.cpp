// Has slurmctld wait for Fathom before it saves its state for the last time.
//
// Since 25.05 a select plugin hears nothing of a shutdown. But every release first waits for the
// requests that it is serving, so Fathom counts as one of those until it has finished.
#include "plugins/slurm/shutdown.hpp"

#include "plugins/slurm/controller.hpp"

#include <pthread.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

constexpr std::chrono::milliseconds between_looks{50};

bool is_between(const char* key, long lowest, long highest) {
    const char* found = xstrcasestr(slurm_conf.sched_params, key);
    const long value = found != nullptr ? std::strtol(found + std::strlen(key), nullptr, 10) : -1;
    return lowest <= value && value <= highest;
}

// Slurm's schedulers pause while it serves this many requests, which must not be for ever.
bool has_room_for_a_request() {
    return !is_between("max_rpc_cnt=", 1, 2) && !is_between("max_rpc_count=", 1, 2) &&
           !is_between("bf_yield_rpc_cnt=", 0, 0);
}

} // namespace

void call_at_shutdown(void (*finish)() noexcept) {
    const bool is_counted = has_room_for_a_request();
    std::thread thread([finish, is_counted] {
        if (is_counted) {
            server_thread_incr();
        }
        while (!is_stopping()) {
            std::this_thread::sleep_for(between_looks);
        }
        finish();
        if (is_counted) {
            server_thread_decr();
        }
    });
    ::pthread_setname_np(thread.native_handle(), "fathom-stop");
    thread.detach();
}

} // namespace fathom::slurm
