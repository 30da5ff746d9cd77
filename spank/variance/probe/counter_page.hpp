// Reads a hardware counter without a system call, through the page that the kernel keeps for it.
#pragma once

#include <linux/perf_event.h>

#include <atomic>
#include <cstdint>

namespace fathom::variance {

struct PageReading {
    bool is_counting;
    std::uint64_t count;
    std::uint64_t time_displaced; // nanoseconds in which other events had the core's counters
};

// The kernel rewrites the page, and changes its `lock`, whenever it moves the event.
template <typename ReadRegister>
[[gnu::always_inline]] inline PageReading read_page(const volatile perf_event_mmap_page& page,
                                                    ReadRegister read_register) {
    for (;;) {
        const std::uint32_t version = page.lock;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        const std::uint32_t index = page.index;
        if (index == 0 || page.cap_user_rdpmc == 0) {
            return {};
        }
        // The register is narrower than 64 bits, and signed.
        const unsigned spare = (64U - page.pmc_width) % 64;
        const auto value = static_cast<std::int64_t>(read_register(index - 1) << spare) >> spare;
        const PageReading reading{.is_counting = true,
                                  .count = static_cast<std::uint64_t>(page.offset) +
                                           static_cast<std::uint64_t>(value),
                                  .time_displaced = page.time_enabled - page.time_running};
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (page.lock == version) {
            return reading;
        }
    }
}

} // namespace fathom::variance
