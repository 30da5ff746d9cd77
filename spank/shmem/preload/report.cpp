// Keeps this PE's report, and writes it into the step's folder.
#include "spank/shmem/preload/report.hpp"

#include "common/spool/step_folder.hpp"
#include "spank/shmem/preload/direct.hpp"
#include "spank/shmem/preload/mutex.hpp"
#include "spank/shmem/preload/pool.hpp"
#include "spank/shmem/preload/threads.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace fathom::shmem::report {
namespace {

constexpr std::time_t seconds_between_writes = 2;

constinit PeReport kept;
constinit std::atomic<std::uint64_t> noted = bit_of(Fact::running);
constinit std::atomic<std::time_t> written_at = 0;
constinit Mutex mutex;
constinit std::array<char, PATH_MAX> path{};

// Anew for each write: a program may close a descriptor that it does not know, and reuse it.
int open_file() {
    if (path.front() != '\0') {
        return ::open(path.data(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    }
    const char* folder = std::getenv(step_folder_variable);
    if (folder == nullptr) {
        return -1;
    }
    std::snprintf(path.data(), path.size(), "%s/%sXXXXXX", folder, pe_report_prefix.data());
    const int file = ::mkostemp(path.data(), O_CLOEXEC);
    if (file >= 0) {
        ::fchmod(file, 0640);
    }
    return file;
}

} // namespace

PeReport& contents() {
    return kept;
}

void note(Fact fact) {
    note_all(bit_of(fact));
}

void note_all(std::uint64_t facts) {
    if ((noted.load(std::memory_order_relaxed) & facts) != facts) {
        noted |= facts;
    }
}

void write() {
    const int programs_errno = errno;
    const std::lock_guard guard(mutex);
    const threads::Totals totals = threads::totals();
    kept.facts = noted;
    kept.direct_operations = totals.direct;
    kept.network_operations = totals.network;
    kept.threads = totals.most_at_once;
    kept.contexts = pool::lanes_used();
    kept.direct = direct::in_effect();
    written_at = std::time(nullptr);
    if (const int file = open_file(); file >= 0) {
        [[maybe_unused]] const auto written = ::write(file, &kept, sizeof(kept));
        ::close(file);
    }
    errno = programs_errno;
}

void refresh() {
    if (std::time(nullptr) - written_at >= seconds_between_writes) {
        write();
    }
}

void write_final() {
    noted &= ~bit_of(Fact::running);
    write();
}

} // namespace fathom::shmem::report
