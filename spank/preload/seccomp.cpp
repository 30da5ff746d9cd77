// Hears of the program's seccomp filters before they are in force. Asking afterwards takes a system
// call, which a filter may forbid like any other, so that is only for those that came unseen.
#include "spank/preload/seccomp.hpp"

#include "spank/preload/exec.hpp"
#include "spank/preload/system.hpp"

#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cstring>
#include <string_view>

namespace fathom::preload {
namespace {

constinit std::atomic<bool> has_filter = false;
constinit std::atomic<int> permits = 0;

// Otherwise the kernel's answer would tell nothing, and an inherited filter might forbid to ask.
bool began_without_filter = false;

// The loader has just shown that opening and reading a file are allowed.
bool status_shows_no_filter() {
    const RawFile status("/proc/self/status", O_RDONLY);
    constexpr std::string_view line = "\nSeccomp:\t0";
    std::array<char, 2048> text{};
    // The list of groups comes earlier, and has any length.
    for (std::size_t offset = 0;; offset += text.size() - line.size()) {
        const long size = std::max(status.read(text.data(), text.size(), offset), 0L);
        const bool is_found =
            std::string_view(text.data(), size).find(line) != std::string_view::npos;
        if (is_found || size < std::ssize(text)) {
            return is_found;
        }
    }
}

bool kernel_reports_no_filter() {
    return ::syscall(SYS_prctl, PR_GET_SECCOMP, 0L, 0L, 0L, 0L) == 0;
}

// By spinning, since there may be a filter already. That ends after about a second, since a permit
// stays for good if its thread jumped out of a signal handler, or was left behind by fork.
void wait_for_permits() {
    for (std::uint32_t spins = UINT32_MAX; permits != 0 && spins != 0; --spins) {
    }
}

[[gnu::noinline]] void prepare_for_filter() {
    before_filter();
    prepare_exec_for_filter();
    has_filter = true;
    wait_for_permits();
}

// libseccomp and others try which kinds the kernel has, by calls that must fail.
[[gnu::always_inline]] inline bool prctl_sets_filter(Word option, Word mode, Word filter, auto...) {
    return static_cast<int>(option) == PR_SET_SECCOMP &&
           (static_cast<int>(mode) == SECCOMP_MODE_STRICT || filter != 0);
}

[[gnu::always_inline]] inline bool seccomp_sets_filter(Word operation, Word flags, Word filter,
                                                       auto...) {
    return static_cast<int>(operation) == SECCOMP_SET_MODE_STRICT
               ? static_cast<int>(flags) == 0
               : static_cast<int>(operation) == SECCOMP_SET_MODE_FILTER && filter != 0;
}

template <typename... Words>
Word wrap_prctl(Bound bound, Words... words) {
    if (prctl_sets_filter(words...)) {
        prepare_for_filter();
    }
    return call(bound.next(), words...);
}

// It jumps, which leaves any further argument on the stack, and suits calls that return twice.
template <typename... Words>
Word wrap_syscall(Bound bound, Word number, Words... words) {
    if ((static_cast<int>(number) == SYS_seccomp && seccomp_sets_filter(words...)) ||
        (static_cast<int>(number) == SYS_prctl && prctl_sets_filter(words...))) [[unlikely]] {
        prepare_for_filter();
    }
    return call(bound.next(), number, words...);
}

} // namespace

// An emulator may refuse the question, which would then pass for a filter's doing.
void note_inherited_filter() {
    began_without_filter = status_shows_no_filter() && kernel_reports_no_filter();
}

Wrapper seccomp_wrapper_for(const char* name) {
    void* function = nullptr;
    if (std::strcmp(name, "prctl") == 0) {
        function = for_words(0, []<typename... Words>() { return &wrap_prctl<Words...>; });
    } else if (std::strcmp(name, "syscall") == 0) {
        function = for_words(words_in_registers, []<typename Number, typename... Words>() {
            return &wrap_syscall<Words...>;
        });
    }
    return {.function = function, .jumps = true, .is_for_libc = true};
}

Permit::Permit() : is_granted_(!has_filter) {
    if (is_granted_) {
        ++permits;
        if (has_filter) {
            is_granted_ = false;
            --permits;
        }
    }
}

Permit::~Permit() {
    if (is_granted_) {
        --permits;
    }
}

bool has_unseen_filter() {
    const KeepErrno keep;
    if (!began_without_filter || kernel_reports_no_filter()) {
        return false;
    }
    has_filter = true;
    on_unseen_filter();
    return true;
}

} // namespace fathom::preload
