// variance-sites UID FOLDER [SECONDS]: names the call sites of a step that has ended. slurmstepd
// runs this, because only the job's user can read the job's programs, and only that user may be
// made to.
#include "common/account.hpp"
#include "common/text.hpp"
#include "spank/variance/recording.hpp"
#include "spank/variance/sites/site_names.hpp"

#include <grp.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace fathom::variance {
namespace {

// The step cannot complete meanwhile. Sites that are not named in time keep their addresses.
constexpr Seconds usual_patience{2};
constexpr rlimit memory_limit{rlim_t{8} << 30, rlim_t{8} << 30};

Status become(uid_t uid) {
    if (::geteuid() == uid) {
        return {};
    }
    const auto account = find_account(uid);
    if (!account) {
        return failure_of(account);
    }
    if (::initgroups(account->name.c_str(), account->gid) != 0 || ::setgid(account->gid) != 0 ||
        ::setuid(uid) != 0) {
        return fail_errno("cannot become user {}", uid);
    }
    return {};
}

Status write_names(const Path& folder) {
    const std::string names = name_sites(folder);
    if (names.empty()) {
        return {};
    }
    return replace_file(folder / site_names_file, names, 0640, Durability::survives_kill);
}

int work_as(uid_t uid, const Path& folder) {
    // Nothing of slurmstepd's goes along, and libdw is told of no server to ask.
    ::closefrom(STDERR_FILENO + 1);
    ::clearenv();
    ::setrlimit(RLIMIT_AS, &memory_limit);
    const Status done = without_exceptions(
        [&] { return become(uid).and_then([&] { return write_names(folder); }); });
    if (!done) {
        std::fputs(done.error().message.c_str(), stderr);
    }
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

// The user could stop a process of their own, so the time is kept by one that stays root.
int run(uid_t uid, const Path& folder, Seconds patience) {
    sigset_t child_ended;
    ::sigemptyset(&child_ended);
    ::sigaddset(&child_ended, SIGCHLD);
    ::sigprocmask(SIG_BLOCK, &child_ended, nullptr);
    ::signal(SIGCHLD, SIG_DFL);
    const pid_t child = ::fork();
    if (child <= 0) {
        return child == 0 ? work_as(uid, folder) : EXIT_FAILURE;
    }
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (std::chrono::steady_clock::now() < deadline) {
        constexpr timespec pause{.tv_nsec = 100'000'000};
        ::sigtimedwait(&child_ended, nullptr, &pause);
        if (int status = 0; ::waitpid(child, &status, WNOHANG) == child) {
            return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    ::kill(child, SIGKILL);
    std::fputs("it took too long", stderr);
    return EXIT_FAILURE;
}

} // namespace
} // namespace fathom::variance

int main(int count, char** words) {
    using namespace fathom;
    const auto uid = count == 3 || count == 4 ? parse_number<uid_t>(words[1]) : std::nullopt;
    const auto seconds =
        count == 4 ? parse_number<Seconds::rep>(words[3]) : variance::usual_patience.count();
    if (!uid || !seconds) {
        std::fputs("Usage: variance-sites UID FOLDER [SECONDS]\n", stderr);
        return 2;
    }
    return variance::run(*uid, words[2], Seconds(*seconds));
}
