// Reads a file of the probe, which the job may have filled with anything.
#include "spank/variance/analysis/recording_reader.hpp"

#include "spank/variance/analysis/layout_1.hpp"
#include "spank/variance/analysis/profile.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>

namespace fathom::variance {
namespace {

void make_sane(float& sum) {
    constexpr float largest = 1e17F;
    constexpr float smallest = 1e-12F;
    sum = sum >= smallest && sum <= largest ? sum : 0;
}

void make_sane(auto& tally) {
    for (float& sum : tally.values) {
        make_sane(sum);
    }
}

// Zeroes where the file is too short, as it is for a thread that found no room.
template <typename Value>
Value value_at(std::string_view bytes, std::size_t offset) {
    std::array<char, sizeof(Value)> copy{};
    bytes.substr(std::min(offset, bytes.size())).copy(copy.data(), copy.size());
    return std::bit_cast<Value>(copy);
}

void make_sane(Fragments& fragments) {
    make_sane(fragments.count);
    make_sane(fragments.computation);
    make_sane(fragments.call);
}

void make_sane(Counters& counters) {
    make_sane(counters.cycles);
    make_sane(counters.instructions);
    make_sane(counters.all_cycles);
    make_sane(counters.all_instructions);
}

// With those of its intervals that follow one another, and no series yet.
Thread thread_of(double start, std::span<const Interval> claimed, const Counters* counters) {
    Thread thread{start};
    double previous_end = start;
    for (Interval interval : claimed) {
        make_sane(interval.measured);
        if (!(previous_end > 0 && interval.end > previous_end && interval.end < latest_time) ||
            interval.measured[Measure::wall] <= 0) {
            break;
        }
        previous_end = interval.end;
        thread.intervals.push_back(interval);
    }
    if (counters != nullptr) {
        thread.counters.assign(counters, counters + thread.intervals.size());
        std::ranges::for_each(thread.counters, [](Counters& sums) { make_sane(sums); });
    }
    return thread;
}

// False if the cells do not belong to these intervals.
bool read_cells(const Track& track, std::string_view cells, Thread& thread) {
    std::size_t next = 0;
    for (std::size_t index = 0; index < track.closed_count && index < thread.intervals.size();
         ++index) {
        const std::size_t end = thread.intervals[index].cells_end;
        for (; next < std::min(end, cells.size() / sizeof(Cell)); ++next) {
            const auto cell = value_at<Cell>(cells, next * sizeof(Cell));
            if (cell.generation != track.halvings % Cell::generations) {
                return false;
            }
            // The series may be younger than the copy of their number.
            if (cell.series < thread.series.size()) {
                thread.series[cell.series].intervals[index] = cell.fragments();
            }
        }
    }
    return true;
}

Thread read_thread(std::string_view part, bool has_counters, std::uint32_t most_series) {
    const auto track = value_at<Track>(part, 0);
    const std::uint32_t claimed =
        std::min(track.closed_count, max_intervals - 1) + (track.is_cut_short != 0 ? 0 : 1);
    Thread thread = thread_of(track.start, std::span(track.intervals).first(claimed),
                              has_counters ? track.counters.data() : nullptr);
    const std::size_t count = thread.intervals.size();
    for (const Series& series :
         std::span(track.series).first(std::min(track.series_count, most_series))) {
        TimeSeries& read =
            thread.series.emplace_back(TimeSeries{series, std::vector<Fragments>(count)});
        make_sane(read.open);
        if (count > track.closed_count) {
            read.intervals.back() = read.open;
        }
    }
    const std::string_view cells = part.substr(std::min(sizeof(Track), part.size()));
    return track.is_halving == 0 && read_cells(track, cells, thread) ? thread : Thread();
}

void read_threads(std::string_view bytes, Program& program) {
    std::uint32_t series_left = max_series;
    for (std::uint32_t track = 0; track < std::min(program.track_count, max_tracks); ++track) {
        const std::size_t offset = offset_of_track(track);
        program.threads.push_back(
            read_thread(bytes.substr(std::min(offset, bytes.size()), end_of_track(track) - offset),
                        track == 0 && program.has_counters != 0, series_left));
        series_left -= program.threads.back().series.size();
    }
}

Thread read_thread(const layout_1::File& file, const Recording& header, std::uint32_t index) {
    const layout_1::Track& track = file.tracks[index];
    Thread thread =
        thread_of(track.start,
                  std::span(track.intervals).first(std::min(track.interval_count, max_intervals)),
                  index == 0 && header.has_counters != 0 ? file.counters.data() : nullptr);
    for (const layout_1::Series& old :
         std::span(file.series).first(std::min(header.series_count, max_series))) {
        // A series that was only just being set up has no fragments.
        if (old.owner != index + 1 || std::ranges::none_of(old.intervals, &Fragments::count)) {
            continue;
        }
        if (old.halvings != track.halvings) {
            return {};
        }
        TimeSeries& read = thread.series.emplace_back(
            TimeSeries{{old.from, old.to, old.size_class, old.work_class, old.is_io}});
        read.intervals.assign(old.intervals.begin(),
                              old.intervals.begin() + thread.intervals.size());
        std::ranges::for_each(read.intervals, [](Fragments& sums) { make_sane(sums); });
    }
    return thread;
}

void read_layout_1(std::string_view bytes, Program& program) {
    const auto file = std::make_unique<layout_1::File>();
    std::memcpy(static_cast<void*>(file.get()), bytes.data(), sizeof *file);
    program = {value_at<Recording>(bytes.substr(0, file->header.size()), 0)};
    unnamed_program.copy(program.program.data(), program.program.size());
    program.modules = file->modules;
    for (std::uint32_t track = 0; track < std::min(program.track_count, max_tracks); ++track) {
        program.threads.push_back(read_thread(*file, program, track));
    }
}

} // namespace

Result<Program> read_recording(std::string_view bytes) {
    Program program{value_at<Recording>(bytes, 0)};
    if (program.magic == 0) {
        return Program();
    }
    const bool is_layout_1 =
        program.magic == layout_1::magic && bytes.size() == layout_1::file_size;
    if (!(is_layout_1 || (program.magic == recording_magic && bytes.size() >= first_part_size)) ||
        program.rank >= max_ranks || program.model > static_cast<std::uint32_t>(Model::shmem)) {
        return fail("the probe's file is damaged, or from a later version of Fathom");
    }
    if (is_layout_1) {
        read_layout_1(bytes, program);
    } else {
        read_threads(bytes, program);
    }
    program.program.back() = '\0';
    for (Module& module : program.modules) {
        module.path.back() = '\0';
    }
    return program;
}

const Module* module_of(const Recording& recording, Site site) {
    const bool is_known =
        site.module < max_modules && recording.modules[site.module].path[0] != '\0';
    return is_known ? &recording.modules[site.module] : nullptr;
}

std::string address_of(const Recording& recording, Site site) {
    const Module* module = module_of(recording, site);
    return module != nullptr ? address_of(module->path.data(), site.offset) : "";
}

std::string address_of(std::string_view path, std::uint32_t offset) {
    return fmt::format("{}+{:#x}", plain(path.substr(path.rfind('/') + 1)), offset);
}

} // namespace fathom::variance
