// Generates the recordings of a bulk-synchronous job, through the probe's own writer.
#include "tests/variance/simulation.hpp"

#include "spank/variance/analysis/node_profiler.hpp"
#include "spank/variance/probe/recording_file.hpp"
#include "spank/variance/probe/track_writer.hpp"
#include "spank/variance/topdown.hpp"

#include <cmath>
#include <cstring>
#include <random>

namespace fathom::variance {
namespace {

constexpr double epoch = 1.8e9;

// An undisturbed iteration takes 5 ms, in these shares.
constexpr float iteration = 5e-3F;
constexpr float computing = 0.85F;
constexpr float writing = 0.05F;
constexpr float sending = 0.1F;

float computation_of(const Effect& effect) {
    return computing + effect.denied + effect.minor_faults + effect.major_faults + effect.asleep +
           effect.more_work + effect.slow_core;
}

// `each` is the seconds of the tick that a share of 1 stands for.
Tally<Measure> signals_of(const Effect& effect, float wall, float each) {
    Tally<Measure> measured;
    const float sleeping = (effect.asleep + effect.major_faults + effect.io) * each;
    measured[Measure::wall] = wall;
    measured[Measure::denied] = effect.denied * each;
    measured[Measure::on_cpu] = wall - measured[Measure::denied] - sleeping;
    measured[Measure::in_kernel] = effect.minor_faults * each;
    measured[Measure::minor_faults] = 2 + effect.minor_faults * each / 1e-6F;
    measured[Measure::major_faults] = effect.major_faults * each / 1e-3F;
    measured[Measure::voluntary_switches] = sleeping / 1e-3F;
    measured[Measure::involuntary_switches] = measured[Measure::denied] / 3e-3F;
    const bool stalls = effect.counted != nullptr || std::ranges::count(effect.stalls, true) > 0;
    measured[Measure::yardstick_time] = 1e-6F * (1 + (stalls ? 0 : effect.slow_core / computing));
    measured[Measure::yardstick_runs] = 1;
    return measured;
}

Counters generated_counters(const Effect& effect) {
    Counters counters{.all_instructions = 1e8F * (computing + effect.more_work)};
    const float stalled = 1e8F * effect.slow_core;
    counters.all_cycles = counters.all_instructions + stalled;
    for (std::size_t index = 0; index < effect.stalls.size(); ++index) {
        counters.instructions.values[index] = counters.all_instructions;
        counters.cycles.values[index] =
            counters.all_instructions / 10 + (effect.stalls[index] ? stalled : 0);
    }
    return counters;
}

// Only what that stage counts.
Counters counters_of(const Effect& effect, Stage stage) {
    Counters counters = effect.counted != nullptr ? *effect.counted : generated_counters(effect);
    for (std::size_t index = 0; index < effect.stalls.size(); ++index) {
        if (const auto stall = static_cast<Stall>(index); !counts(stage, stall)) {
            counters.instructions[stall] = counters.cycles[stall] = 0;
        }
    }
    return counters;
}

Series& add_series(TrackWriter& writer, std::uint32_t from, std::uint32_t to) {
    Series& series = *writer.new_series(true);
    series.from = {0, from};
    series.to = {0, to};
    return series;
}

} // namespace

// In place of the probe's own, which map files and leave notes.
Track* map_track(Recording& recording, std::uint32_t track) {
    return reinterpret_cast<Track*>(reinterpret_cast<char*>(&recording) + offset_of_track(track));
}

void note_no_room() {
    throw std::runtime_error("a page could not be reserved");
}

Recording& header_of(std::string& file) {
    return *reinterpret_cast<Recording*>(file.data());
}

std::string new_recording(std::uint32_t rank) {
    std::string file(first_part_size, '\0');
    Recording& recording = header_of(file);
    recording.magic = recording_magic;
    recording.model = static_cast<std::uint32_t>(Model::mpi);
    recording.rank = rank;
    recording.finished = recording.track_count = recording.module_count = 1;
    recording.allowed_cpus = 1;
    std::strcpy(recording.program.data(), "solver");
    std::strcpy(recording.modules[0].path.data(), "/opt/solver");
    return file;
}

std::string Simulation::record(std::uint32_t rank) const {
    while (slowest.size() < static_cast<std::size_t>(std::lround(seconds / tick))) {
        const double time = static_cast<double>(slowest.size()) * tick;
        float& longest = slowest.emplace_back();
        for (std::uint32_t other = 0; other < ranks; ++other) {
            const Effect what = effect(other, time);
            longest = std::max(longest, computation_of(what) + writing + what.io);
        }
    }
    std::string file = new_recording(rank);
    Recording* recording = &header_of(file);
    recording->has_counters = counters ? 1 : 0;
    recording->first_allowed_cpu = recording->last_allowed_cpu = rank % ranks_per_node;

    TrackWriter writer(*recording, 0, epoch);
    Series& write = add_series(writer, 0x30, 0x10);
    write.is_io = 1;
    std::map<std::uint32_t, Series*> by_work;
    StageChooser chooser;
    Stage stage = Stage::pipeline;
    std::minstd_rand random(rank + 1);
    std::uniform_real_distribution noise(0.98F, 1.02F);
    for (std::size_t step = 0; step < slowest.size(); ++step) {
        const double time = static_cast<double>(step) * tick;
        const Effect what = effect(rank, time);
        const auto wall = static_cast<float>(tick);
        const float each = wall / (slowest[step] + sending + what.network);
        Tally<Measure> measured = signals_of(what, wall, each);
        const float computed = measured[Measure::computation] =
            computation_of(what) * each * noise(random);
        const float written = measured[Measure::io] = (writing + what.io) * each;
        const float waited = measured[Measure::communication] = wall - computed - written;

        const auto work_class =
            counters ? std::lround(100 + 16 * std::log2(1 + what.more_work)) : 0;
        Series*& compute = by_work[work_class];
        compute = compute != nullptr ? compute : &add_series(writer, 0x10, 0x30);
        compute->work_class = work_class;
        writer.add(*compute, {each / iteration, computed, waited});
        writer.add(write, {each / iteration, 0, written});
        if (counters) {
            writer.add(counters_of(what, stage));
            stage = chooser.next(counters_of(what, stage));
        }
        writer.advance(measured, epoch + time + tick, recording->first_allowed_cpu);
    }
    return file;
}

std::vector<std::string> Simulation::profiles() const {
    static const Places places("package:2 core:64 pu:1");
    std::vector<std::string> packed;
    for (std::uint32_t first = 0; first < ranks; first += ranks_per_node) {
        NodeProfile profile{.node = fmt::format("node{}", first / ranks_per_node + 1),
                            .node_count = ranks / ranks_per_node};
        NodeProfiler profiler(profile, "solver+0x10\tsave (io.c:7)\n");
        for (std::uint32_t rank = first; rank < first + ranks_per_node; ++rank) {
            profiler.add(profile_of(read_recording(record(rank)).value(), places));
        }
        packed.push_back(pack(profile));
    }
    return packed;
}

} // namespace fathom::variance
