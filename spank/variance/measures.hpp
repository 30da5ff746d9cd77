// What is measured for each stretch of a thread's life. The probe and the analysis share this.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fathom::variance {

// A sum for each member of an enumeration that ends in `count`.
template <typename Key>
struct Tally {
    std::array<float, static_cast<std::size_t>(Key::count)> values{};

    float& operator[](Key key) { return values[static_cast<std::size_t>(key)]; }
    float operator[](Key key) const { return values[static_cast<std::size_t>(key)]; }

    void add(const Tally& other, float weight = 1) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            values[index] += other.values[index] * weight;
        }
    }
};

// Times are in seconds.
enum class Measure : std::uint8_t {
    wall,
    computation,
    communication,
    io,
    on_cpu,
    in_kernel,
    denied, // ready to run, but without a CPU
    minor_faults,
    major_faults,
    voluntary_switches,
    involuntary_switches,
    disk_blocks,
    yardstick_time, // of a fixed piece of arithmetic, which shows the speed of the core
    yardstick_runs,
    count,
};

// The top-down categories that have an event. Memory is part of the back end, and DRAM of memory.
enum class Stall : std::uint8_t { frontend, speculation, backend, memory, dram, count };

// Hardware counters, over sampled computation.
struct Counters {
    Tally<Stall> cycles;
    Tally<Stall> instructions; // those that ran while the category was being counted
    float all_cycles = 0;
    float all_instructions = 0;

    void add(const Counters& other, float weight = 1) {
        cycles.add(other.cycles, weight);
        instructions.add(other.instructions, weight);
        all_cycles += other.all_cycles * weight;
        all_instructions += other.all_instructions * weight;
    }
};

enum class Model : std::uint8_t { threads, mpi, shmem };

} // namespace fathom::variance
