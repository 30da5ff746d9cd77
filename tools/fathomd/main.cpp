// fathomd: prepares each service, becomes the service account, and runs them until told to stop.
#include "common/account.hpp"
#include "common/installation.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/site.hpp"

#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <future>
#include <vector>

namespace fathom::daemon {
namespace {

Status become(const Account& account) {
    if (::geteuid() != account.uid && (::initgroups(account.name.c_str(), account.gid) != 0 ||
                                       ::setgid(account.gid) != 0 || ::setuid(account.uid) != 0)) {
        return fail_errno("cannot become fathom_user={}", account.name);
    }
    return {};
}

// One service's failure must not stop the others, or fill the log.
void keep_running(const std::stop_token& stop, std::string_view name, const Work& work) {
    std::string last_message;
    while (!stop.stop_requested()) {
        const auto began = std::chrono::steady_clock::now();
        const Status done = without_exceptions([&] { return work(stop); });
        if (done) {
            return;
        }
        const bool had_recovered = std::chrono::steady_clock::now() - began > Seconds(30);
        if (done.error().code != already_logged &&
            (done.error().message != last_message || had_recovered)) {
            last_message = done.error().message;
            log(fmt::format("{}: {}", name, last_message));
        }
        pause_for(stop, Seconds(1));
    }
}

struct Running {
    std::string_view name;
    std::future<void> end;
};

// A thread that hangs in the store never ends. It is left behind, which is as safe as a kill.
[[noreturn]] void exit_after(std::span<const Running> services) {
    const auto deadline = std::chrono::steady_clock::now() + Seconds(2);
    for (const Running& service : services) {
        if (service.end.wait_until(deadline) == std::future_status::timeout) {
            log(fmt::format("stopping without waiting for {}", service.name));
        }
    }
    std::quick_exit(0);
}

// The broker keeps a connection to each process that uses a board.
void allow_many_files() {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

Status run() {
    allow_many_files();
    ::umask(022);
    const auto conf = read_conf(slurm_conf_path());
    if (!conf) {
        return failure_of(conf);
    }
    const ParsedSettings parsed = settings_in(*conf);
    std::ranges::for_each(parsed.problems, log);
    const Settings& settings = parsed.settings;
    start_site(*conf);
    const auto account = find_account(settings.user);
    if (!account) {
        return fail("{}; create it, or set fathom_user", account.error().message);
    }
    std::filesystem::create_directories(settings.spool);

    sigset_t endings;
    ::sigemptyset(&endings);
    ::sigaddset(&endings, SIGINT);
    ::sigaddset(&endings, SIGTERM);
    ::pthread_sigmask(SIG_BLOCK, &endings, nullptr);
    std::signal(SIGPIPE, SIG_IGN);

    std::vector<std::pair<std::string_view, Work>> prepared;
    for (const Service& service : services()) {
        if (auto work = without_exceptions([&] { return service.prepare(settings, *account); })) {
            prepared.emplace_back(service.name, std::move(*work));
        } else {
            log(fmt::format("{} is off: {}", service.name, work.error().message));
        }
    }
    if (auto became = become(*account); !became) {
        return became;
    }
    std::stop_source stop;
    std::vector<Running> running;
    running.reserve(prepared.size());
    for (const auto& [name, work] : prepared) {
        running.push_back({name, std::async(std::launch::async, keep_running, stop.get_token(),
                                            name, std::cref(work))});
    }
    log(fmt::format("{} is running as {}", version(), account->name));
    int signal = 0;
    ::sigwait(&endings, &signal);
    stop.request_stop();
    exit_after(running);
}

} // namespace
} // namespace fathom::daemon

int main(int count, char**) {
    if (count > 1) {
        fathom::daemon::log("takes no arguments: its settings are in slurm.conf; see fathomd(8)");
        return 2;
    }
    const auto done = fathom::without_exceptions(fathom::daemon::run);
    if (!done) {
        fathom::daemon::log(done.error().message);
    }
    return done ? 0 : 1;
}
