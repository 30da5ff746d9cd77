// Reads a file of the probe, which the job may have filled with anything.
#include "spank/variance/analysis/recording_reader.hpp"

#include "spank/variance/analysis/profile.hpp"

#include <algorithm>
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

std::vector<Interval> intervals_of(const Track& track) {
    std::vector<Interval> intervals;
    const std::uint32_t claimed =
        std::min(track.closed_count, max_intervals - 1) + (track.is_cut_short != 0 ? 0 : 1);
    double previous_end = track.start;
    for (Interval interval : std::span(track.intervals).first(claimed)) {
        make_sane(interval.measured);
        if (!(previous_end > 0 && interval.end > previous_end && interval.end < latest_time) ||
            interval.measured[Measure::wall] <= 0) {
            break;
        }
        previous_end = interval.end;
        intervals.push_back(interval);
    }
    return intervals;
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
    Thread thread{track.start, intervals_of(track)};
    const std::size_t count = thread.intervals.size();
    if (has_counters) {
        thread.counters.assign(track.counters.begin(), track.counters.begin() + count);
        std::ranges::for_each(thread.counters, [](Counters& counters) { make_sane(counters); });
    }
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

} // namespace

Result<Program> read_recording(std::string_view bytes) {
    Program program{value_at<Recording>(bytes, 0)};
    if (program.magic == 0) {
        return Program();
    }
    if (program.magic != recording_magic || bytes.size() < first_part_size ||
        program.rank >= max_ranks || program.model > static_cast<std::uint32_t>(Model::shmem)) {
        return fail("the probe's file is damaged, or from another version of Fathom");
    }
    program.program.back() = '\0';
    for (Module& module : program.modules) {
        module.path.back() = '\0';
    }
    std::uint32_t series_left = max_series;
    for (std::uint32_t track = 0; track < std::min(program.track_count, max_tracks); ++track) {
        const std::size_t offset = offset_of_track(track);
        program.threads.push_back(
            read_thread(bytes.substr(std::min(offset, bytes.size()), end_of_track(track) - offset),
                        track == 0 && program.has_counters != 0, series_left));
        series_left -= program.threads.back().series.size();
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
