// fathomd: prepares each service, becomes the service account, and runs them until told to stop.
#include "common/account.hpp"
#include "common/installation.hpp"
#include "tools/fathomd/service.hpp"

#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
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
        const Status done = without_exceptions([&] { return work(stop); });
        if (done) {
            return;
        }
        if (done.error().message != last_message) {
            last_message = done.error().message;
            log(fmt::format("{}: {}", name, last_message));
        }
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, stop, Seconds(1), [] { return false; });
    }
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
    const auto parsed = load_settings();
    if (!parsed) {
        return failure_of(parsed);
    }
    for (const std::string& problem : parsed->problems) {
        log(problem);
    }
    const Settings& settings = parsed->settings;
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
    std::vector<std::jthread> threads;
    threads.reserve(prepared.size());
    for (const auto& [name, work] : prepared) {
        threads.emplace_back(keep_running, name, std::cref(work));
    }
    log(fmt::format("{} is running as {}", version(), account->name));
    int signal = 0;
    ::sigwait(&endings, &signal);
    for (std::jthread& thread : threads) {
        thread.request_stop();
    }
    return {};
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
