// Events of the calling thread that the kernel counts together.
#include "spank/variance/probe/counter_group.hpp"

#include "spank/variance/probe/counter_page.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>

namespace fathom::variance {
namespace {

#ifdef __x86_64__
constexpr bool has_counter_registers = true;

std::uint64_t read_counter_register(std::uint32_t index) {
    return __builtin_ia32_rdpmc(static_cast<int>(index));
}
#else
// aarch64 closes them to programs unless the admin opens them.
constexpr bool has_counter_registers = false;

std::uint64_t read_counter_register(std::uint32_t) {
    return 0;
}
#endif

// Sizes are rounded up to a page, and one page is a mapping without a buffer for samples.
constexpr std::size_t event_page_size = sizeof(perf_event_mmap_page);

perf_event_attr attributes_of(const PlannedEvent& event, bool is_leader) {
    const auto excludes = [&](PlannedEvent::Excluded mode) { return (event.excluded & mode) != 0; };
    perf_event_attr attributes{};
    attributes.size = PERF_ATTR_SIZE_VER1;
    attributes.type = event.type;
    attributes.config = event.config[0];
    attributes.config1 = event.config[1];
    attributes.config2 = event.config[2];
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.disabled = is_leader;
    attributes.exclude_user = excludes(PlannedEvent::user);
    attributes.exclude_kernel = excludes(PlannedEvent::kernel);
    attributes.exclude_hv = excludes(PlannedEvent::hypervisor);
    attributes.exclude_host = excludes(PlannedEvent::host);
    attributes.exclude_guest = excludes(PlannedEvent::guest);
    return attributes;
}

const volatile perf_event_mmap_page& as_event_page(const void* page) {
    return *static_cast<const volatile perf_event_mmap_page*>(page);
}

} // namespace

bool EventDescriptor::is_ours() const {
    std::uint64_t found = 0;
    return number >= 0 && ::syscall(SYS_ioctl, number, PERF_EVENT_IOC_ID, &found) == 0 &&
           found == id;
}

void EventDescriptor::close() {
    if (is_ours()) {
        ::syscall(SYS_close, number);
    }
    number = -1;
}

// The new events are opened before the old are closed, since the kernel does work on every CPU for
// the first and the last event of a kind. They start afterwards, when the core has room for them.
bool CounterGroup::open(std::span<const PlannedEvent> events, long thread,
                        bool may_keep_descriptor) {
    CounterGroup next;
    const auto add = [&](const PlannedEvent& event) { return next.add(event, thread); };
    if (events.empty() || !std::ranges::all_of(events, add) ||
        (next.needs_descriptor_ && !may_keep_descriptor)) {
        next.close();
        return false;
    }
    close();
    *this = next;
    if ((needs_descriptor_ && !move_leader_aside()) ||
        ::syscall(SYS_ioctl, leader_.number, PERF_EVENT_IOC_ENABLE, 0L) != 0) {
        close();
        return false;
    }
    if (!needs_descriptor_) {
        leader_.close();
    }
    return true;
}

bool CounterGroup::add(const PlannedEvent& event, long thread) {
    if (size_ == pages_.size()) {
        return false;
    }
    const bool is_leader = size_ == 0;
    const perf_event_attr attributes = attributes_of(event, is_leader);
    EventDescriptor opened{::syscall(SYS_perf_event_open, &attributes, thread, -1L, leader_.number,
                                     PERF_FLAG_FD_CLOEXEC)};
    if (opened.number < 0 ||
        ::syscall(SYS_ioctl, opened.number, PERF_EVENT_IOC_ID, &opened.id) != 0) {
        return false;
    }
    // Not through libc, where UCX and others put hooks that take locks. The kernel leaves such a
    // mapping out of a forked child.
    const long address = ::syscall(SYS_mmap, nullptr, event_page_size, long{PROT_READ},
                                   long{MAP_SHARED}, opened.number, 0L);
    if (is_leader) {
        leader_ = opened;
    } else {
        opened.close();
    }
    if (address == -1) {
        return false;
    }
    void* page = std::bit_cast<void*>(address);
    pages_[size_++] = page;
    needs_descriptor_ = needs_descriptor_ || !has_counter_registers ||
                        event.type == PERF_TYPE_SOFTWARE || as_event_page(page).cap_user_rdpmc == 0;
    return true;
}

// Far from the numbers that the program is given, yet without making the kernel's table large.
bool CounterGroup::move_leader_aside() {
    constexpr rlim_t usual_limit = 1024;
    rlimit limit{};
    ::syscall(SYS_prlimit64, 0L, long{RLIMIT_NOFILE}, nullptr, &limit);
    const rlim_t last = std::min(limit.rlim_cur, usual_limit) - 1;
    const EventDescriptor moved{::syscall(SYS_fcntl, leader_.number, long{F_DUPFD_CLOEXEC}, last),
                                leader_.id};
    leader_.close();
    leader_ = moved;
    return moved.number >= 0;
}

void CounterGroup::close() {
    // A child's copy of the descriptor would keep the leader counting.
    if (leader_.is_ours()) {
        ::syscall(SYS_ioctl, leader_.number, PERF_EVENT_IOC_DISABLE, 0L);
    }
    while (size_ > 0) {
        ::syscall(SYS_munmap, pages_[--size_], event_page_size);
    }
    forget();
}

void CounterGroup::forget() {
    leader_.close();
    *this = {};
}

bool CounterGroup::read(GroupReading& reading) const {
    if (needs_descriptor_) {
        return leader_.is_ours() &&
               ::syscall(SYS_read, leader_.number, &reading, sizeof reading) > 0 &&
               reading.size == size_ && reading.time_running > 0;
    }
    for (std::size_t event = 0; event < size_; ++event) {
        const PageReading page = read_page(as_event_page(pages_[event]), read_counter_register);
        if (!page.is_counting) {
            return false;
        }
        reading.counts[event] = page.count;
        reading.time_enabled = page.time_displaced;
        reading.time_running = 0;
    }
    return size_ > 0;
}

} // namespace fathom::variance
