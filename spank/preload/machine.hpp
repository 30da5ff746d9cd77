// What the preloads know of the processor. The code that goes with it is in machine.cpp.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>

namespace fathom::preload {

using Word = std::uintptr_t;

// Calls a function of unknown type whose arguments all fit in registers or stack words.
template <typename... Words>
Word call(void* function, Words... words) {
    return reinterpret_cast<Word (*)(Words...)>(function)(words...);
}

#if defined(__x86_64__)
inline constexpr std::uint32_t call_relocation = R_X86_64_JUMP_SLOT;
inline constexpr std::uint32_t address_relocation = R_X86_64_GLOB_DAT;
inline constexpr std::uint32_t data_relocation = R_X86_64_64;
inline constexpr std::size_t words_in_registers = 6;
#elif defined(__aarch64__)
inline constexpr std::uint32_t call_relocation = R_AARCH64_JUMP_SLOT;
inline constexpr std::uint32_t address_relocation = R_AARCH64_GLOB_DAT;
inline constexpr std::uint32_t data_relocation = R_AARCH64_ABS64;
inline constexpr std::size_t words_in_registers = 8;
#else
#error                                                                                             \
    "The preloads are for x86-64 and aarch64. Set FATHOM_WITH_VARIANCE and FATHOM_WITH_SHMEM to OFF."
#endif

// Gives floating-point arithmetic its defaults for a while. The program may have chosen to trap or
// to round otherwise, and may look at the flags.
class KeepFloatingPoint {
public:
    KeepFloatingPoint(const KeepFloatingPoint&) = delete;
    KeepFloatingPoint& operator=(const KeepFloatingPoint&) = delete;

#if defined(__x86_64__)
    KeepFloatingPoint() {
        constexpr std::uint32_t no_traps = 0x1f80;
        asm volatile("stmxcsr %0; ldmxcsr %1" : "=m"(saved_) : "m"(no_traps) : "memory");
    }
    ~KeepFloatingPoint() {
        asm volatile("ldmxcsr %0" : : "m"(saved_) : "memory");
    }

private:
    std::uint32_t saved_;
#else
    KeepFloatingPoint() {
        asm volatile("mrs %0, fpcr; mrs %1, fpsr; msr fpcr, xzr"
                     : "=r"(control_), "=r"(status_)
                     :
                     : "memory");
    }
    ~KeepFloatingPoint() {
        asm volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(control_), "r"(status_) : "memory");
    }

private:
    Word control_;
    Word status_;
#endif
};

#define FATHOM_THUNK_COUNT 2048

// Each thunk has two entries. The first jumps to its binding's `entry`, and the second has the
// loader bind and call the binding's slot, as the caller's own PLT would.
inline constexpr std::size_t thunk_size = 32;
inline constexpr std::size_t second_entry = 16;

#pragma GCC visibility push(hidden)
extern "C" {

extern char fathom_thunks[];

void fathom_call_on_stack(void* data, void (*work)(void*), void* stack_top);

// Runs the work in a new thread that shares all with this one, even its thread-local variables, and
// waits for its end. False if there is no such thread to be had.
bool fathom_call_in_thread(void* data, void (*work)(void*), void* stack_top);
}
#pragma GCC visibility pop

} // namespace fathom::preload
