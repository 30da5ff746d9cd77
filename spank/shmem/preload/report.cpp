// Keeps this PE's report, and writes it into the step's folder.
#include "spank/shmem/preload/report.hpp"

#include "spank/preload/aside.hpp"
#include "spank/preload/launch.hpp"
#include "spank/preload/step_file.hpp"
#include "spank/shmem/preload/direct.hpp"
#include "spank/shmem/preload/mutex.hpp"
#include "spank/shmem/preload/pool.hpp"
#include "spank/shmem/preload/threads.hpp"

#include <ctime>
#include <utility>

namespace fathom::shmem::report {
namespace {

constexpr std::time_t seconds_between_writes = 2;

// Of a rank's reports that fathomd has yet to take, each of which has a page.
constexpr std::size_t most_waiting = std::size_t{256} << 10;

constinit PeReport kept;
constinit std::atomic<std::uint64_t> noted = bit_of(Fact::running);
constinit std::atomic<std::time_t> written_at = 0;
constinit Mutex mutex;
constinit std::byte* file = nullptr;
constinit bool has_tried = false;

// Null if the PE has to go without a report.
std::byte* create_file() {
    const char* folder = preload::value_in(environ, preload::folder_variable);
    if (folder == nullptr) {
        return nullptr;
    }
    preload::PathText path;
    std::byte* memory =
        preload::create_step_file(folder, pe_report_prefix, sizeof(PeReport), most_waiting, path)
            .memory;
    return memory != nullptr && preload::reserve(memory, 0, sizeof(PeReport)) ? memory : nullptr;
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
    if (!std::exchange(has_tried, true)) {
        preload::on_own_stack([] { preload::with_own_descriptors([] { file = create_file(); }); });
    }
    if (file != nullptr) {
        std::memcpy(file, &kept, sizeof(kept));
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
