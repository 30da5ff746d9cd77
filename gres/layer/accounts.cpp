// A process's entries in its job's page.
#include "gres/layer/accounts.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace fathom::vfpga {
namespace {

// A job that has been idle for this long can use its share of that time at once without borrowing.
constexpr std::int64_t share_window = std::chrono::nanoseconds(Seconds(1)).count() / 10;

// Returns the value from before.
template <typename Number>
Number raise_to(Number& shared, Number least) {
    const std::atomic_ref value(shared);
    Number before = value;
    while (before < least && !value.compare_exchange_weak(before, least)) {
    }
    return before;
}

Page* map_page(const Path& path) {
    // A descriptor of its own: a mapping would keep the seat's lock alive in a forked child.
    const auto file = open_file(path, O_RDWR);
    if (!file || ::lseek(file->get(), 0, SEEK_END) < static_cast<off_t>(sizeof(Page))) {
        return nullptr;
    }
    void* page = ::mmap(nullptr, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, file->get(), 0);
    return page == MAP_FAILED ? nullptr : static_cast<Page*>(page);
}

} // namespace

Accounts::Accounts(const Path& page_file, Slots slots, unsigned board_slots)
    : slots_(slots), board_slots_(board_slots),
      file_(open_file(page_file, O_RDWR).value_or(Descriptor())), page_(map_page(page_file)) {
    if (page_ == nullptr) {
        own_page_ = std::make_unique<Page>();
        page_ = own_page_.get();
    }
    ++std::atomic_ref(page_->processes);
    for (std::size_t seat = 0; file_ && seat < page_->seats.size(); ++seat) {
        if (lock_seat(seat, F_WRLCK)) {
            seat_ = &page_->seats.at(seat);
            std::atomic_ref(*seat_).store(0);
            raise_to<std::uint64_t>(page_->seats_used, seat + 1);
            break;
        }
    }
}

Accounts::~Accounts() {
    if (!own_page_) {
        ::munmap(page_, sizeof(Page));
    }
}

void Accounts::add_busy(Instant from, Instant to, bool may_borrow) {
    const std::int64_t end = to.time_since_epoch().count();
    const std::int64_t start =
        std::max(from.time_since_epoch().count(), raise_to(page_->busy_until, end));
    if (start >= end) {
        return;
    }
    std::atomic_ref(page_->busy) += end - start;
    if (may_borrow) {
        const std::atomic_ref spent_until(page_->spent_until);
        const std::int64_t spent = std::clamp(spent_until.load(), start - share_window, end) +
                                   (end - start) * board_slots_ / job_slots();
        spent_until.store(std::min(spent, end), std::memory_order_relaxed);
        if (spent > end) {
            add_borrowed(Duration((spent - end) * job_slots() / board_slots_));
        }
    }
}

void Accounts::add_waited(Duration time) {
    std::atomic_ref(page_->waited) += time.count();
}

void Accounts::add_borrowed(Duration time) {
    std::atomic_ref(page_->borrowed) += time.count();
}

void Accounts::add_reload() {
    ++std::atomic_ref(page_->reloads);
}

bool Accounts::reserve(std::uint64_t bytes, std::uint64_t board_memory) {
    const std::scoped_lock lock(memory_mutex_);
    const std::uint64_t quota = board_memory / board_slots_ * job_slots();
    const bool limited = quota != 0 && job_slots() < board_slots_;
    raise_to(page_->memory_quota, quota);
    // Taken first and checked after, so that two processes cannot both get the last bytes.
    std::atomic_ref(*seat_) += bytes;
    if (limited && (bytes > quota || memory_passes(quota))) {
        refund(bytes);
        ++std::atomic_ref(page_->refused_allocations);
        return false;
    }
    return true;
}

void Accounts::note_peak() {
    const std::scoped_lock lock(memory_mutex_);
    if (memory_passes(std::atomic_ref(page_->peak_memory))) {
        raise_to(page_->peak_memory, memory_in_use());
    }
}

bool Accounts::memory_passes(std::uint64_t limit) {
    if (memory_in_use() <= limit) {
        return false;
    }
    clear_abandoned_seats();
    return memory_in_use() > limit;
}

void Accounts::refund(std::uint64_t bytes) {
    std::atomic_ref(*seat_) -= bytes;
}

bool Accounts::lock_seat(std::size_t seat, short type) const {
    struct flock byte {
        .l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(seat), .l_len = 1
    };
    return ::fcntl(file_.get(), F_OFD_SETLK, &byte) == 0;
}

std::span<std::uint64_t> Accounts::seats_used() const {
    const std::uint64_t used = std::atomic_ref(page_->seats_used);
    return std::span(page_->seats).first(std::min(used, page_->seats.size()));
}

std::uint64_t Accounts::memory_in_use() const {
    std::uint64_t total = seat_ == &unseated_ ? std::atomic_ref(*seat_).load() : 0;
    for (std::uint64_t& seat : seats_used()) {
        total += std::atomic_ref(seat);
    }
    return total;
}

unsigned Accounts::job_slots() const {
    return count_of((std::atomic_ref(page_->slots) | slots_) & slot_range(0, board_slots_));
}

// A process that ends, however it ends, leaves its number behind but not its lock.
void Accounts::clear_abandoned_seats() {
    for (std::size_t index = 0; std::uint64_t & seat : seats_used()) {
        if (&seat != seat_ && std::atomic_ref(seat) != 0 && lock_seat(index, F_WRLCK)) {
            std::atomic_ref(seat).store(0);
            std::ignore = lock_seat(index, F_UNLCK);
        }
        ++index;
    }
}

} // namespace fathom::vfpga
