// A process's entries in its job's page: time on the board, and memory against the quota.
#pragma once

#include "common/files.hpp"
#include "gres/page.hpp"
#include "gres/protocol.hpp"

#include <memory>
#include <mutex>

namespace fathom::vfpga {

class Accounts {
public:
    // If the file is out of reach, as in some containers, the process keeps a page of its own.
    Accounts(const Path& page_file, Slots slots, unsigned board_slots);
    Accounts(const Accounts&) = delete;
    Accounts& operator=(const Accounts&) = delete;
    ~Accounts();

    // With `may_borrow`, busy time beyond the job's share also counts as borrowed.
    void add_busy(Instant from, Instant to, bool may_borrow);
    void add_waited(Duration time);
    void add_borrowed(Duration time);
    void add_reload();

    // False if the job's processes together would pass its share of `board_memory` (0: no limit).
    bool reserve(std::uint64_t bytes, std::uint64_t board_memory);
    void refund(std::uint64_t bytes);
    void note_peak();

    // In the child of a fork, which must not keep its parent's seat alive.
    void disown() { file_ = {}; }

    [[nodiscard]] const Page& page() const { return *page_; }

private:
    [[nodiscard]] bool lock_seat(std::size_t seat, short type) const;
    [[nodiscard]] std::span<std::uint64_t> seats_used() const;
    [[nodiscard]] std::uint64_t memory_in_use() const;
    [[nodiscard]] unsigned job_slots() const;
    void clear_abandoned_seats();
    bool memory_passes(std::uint64_t limit);

    Slots slots_;
    unsigned board_slots_;
    Descriptor file_;
    std::unique_ptr<Page> own_page_;
    Page* page_ = nullptr;
    std::uint64_t unseated_ = 0; // stands in for a seat if all are taken
    std::uint64_t* seat_ = &unseated_;
    std::mutex memory_mutex_;
};

} // namespace fathom::vfpga
