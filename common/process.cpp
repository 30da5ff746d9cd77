// Runs another program, such as scontrol, without a shell.
#include "common/process.hpp"

#include "common/files.hpp"
#include "common/text.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace fathom {

Result<std::string> output_of(const std::vector<std::string>& command) {
    constexpr std::size_t largest_output = std::size_t{1} << 30;
    const Descriptor output(::memfd_create("output", MFD_CLOEXEC));
    const Descriptor errors(::memfd_create("errors", MFD_CLOEXEC));
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (const std::string& word : command) {
        words.push_back(const_cast<char*>(word.c_str()));
    }
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
    // Daemons block signals, and a child would inherit that.
    sigset_t no_signals;
    ::sigemptyset(&no_signals);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigmask(&attributes, &no_signals);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int refused =
        ::posix_spawnp(&child, words[0], &actions, &attributes, words.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (refused != 0) {
        errno = refused;
        return fail_errno("cannot run {}", command.front());
    }

    int status = 0;
    if (TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) < 0) {
        return fail_errno("cannot wait for {}", command.front());
    }
    const Descriptor& answer = status == 0 ? output : errors;
    ::lseek(answer.get(), 0, SEEK_SET);
    auto text = read_all(answer, largest_output, command.front());
    if (text && status != 0) {
        return fail("{} failed: {}", command.front(), trim(*text));
    }
    return text;
}

} // namespace fathom
