// A node's profile as bytes. One description of the layout serves both directions. Numbers are
// little-endian, and sums keep the upper 16 bits of their float, which is exact to 0.4%.
#include "spank/variance/analysis/profile.hpp"

#include "common/text.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace fathom::variance {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "fathom-variance 1\n";
constexpr std::size_t max_text = 4096;
constexpr std::size_t max_labels = 65535;
constexpr std::size_t max_workloads = 64;
constexpr float largest_sum = 1e20F;

char printable(char letter) {
    return letter >= ' ' && letter <= '~' ? letter : '?';
}

struct Writer {
    std::string bytes{signature};

    void number(auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); }
    void flag(bool value) { number(static_cast<std::uint8_t>(value)); }
    void sum(float value) {
        number(static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + 0x8000) >> 16));
    }
    void text(const std::string& value) {
        list(value.substr(0, max_text), max_text, [&](char letter) { number(letter); });
    }
    void list(const auto& items, std::size_t, auto each) {
        number(static_cast<std::uint32_t>(items.size()));
        std::ranges::for_each(items, each);
    }
    void texts(const std::vector<std::string>& all) {
        std::string joined;
        for (const std::string& each : all) {
            joined += joined.empty() ? each : separator + each;
        }
        text(joined);
    }
    void places(const std::map<std::uint16_t, std::string>& all) {
        list(all, max_labels, [&](const auto& place) {
            number(place.first);
            text(place.second);
        });
    }
};

struct Reader {
    std::string_view bytes;
    bool damaged = false;

    void number(auto& value) {
        damaged = damaged || bytes.size() < sizeof value;
        if (!damaged) {
            std::memcpy(&value, bytes.data(), sizeof value);
            bytes.remove_prefix(sizeof value);
        }
    }
    void flag(bool& value) {
        std::uint8_t byte = 0;
        number(byte);
        value = byte != 0;
    }
    void sum(float& value) {
        std::uint16_t upper = 0;
        number(upper);
        value = std::bit_cast<float>(std::uint32_t{upper} << 16);
        damaged = damaged || !(std::abs(value) <= largest_sum);
    }
    void text(std::string& value) {
        list(value, max_text, [&](char& letter) {
            number(letter);
            letter = printable(letter);
        });
    }
    void list(auto& items, std::size_t limit, auto each) {
        std::uint32_t count = 0;
        number(count);
        damaged = damaged || count > std::min(limit, bytes.size());
        items.resize(damaged ? 0 : count);
        std::ranges::for_each(items, each);
    }
    void texts(std::vector<std::string>& all) {
        std::string joined;
        text(joined);
        for (const std::string_view each : split(joined, {&separator, 1})) {
            all.emplace_back(each);
        }
    }
    void places(std::map<std::uint16_t, std::string>& all) {
        std::vector<std::pair<std::uint16_t, std::string>> pairs;
        list(pairs, max_labels, [&](auto& place) {
            number(place.first);
            text(place.second);
        });
        all.insert(pairs.begin(), pairs.end());
    }
};

void transfer_tally(auto& stream, auto& tally) {
    for (auto& value : tally.values) {
        stream.sum(value);
    }
}

void transfer_timeline(auto& stream, auto& timeline) {
    stream.number(timeline.rank);
    stream.number(timeline.world_size);
    stream.number(timeline.model);
    stream.flag(timeline.finished);
    stream.flag(timeline.overflowed);
    stream.number(timeline.threads);
    stream.number(timeline.allowed_cpus);
    stream.number(timeline.only_core);
    stream.number(timeline.start);
    stream.number(timeline.level);
    stream.number(timeline.first_column);
    stream.list(timeline.periods, max_columns, [&](auto& period) {
        transfer_tally(stream, period.measured);
        transfer_tally(stream, period.judged);
        stream.number(period.site);
        stream.number(period.cpu);
        stream.number(period.thread);
    });
    stream.list(timeline.counters, max_columns, [&](auto& counters) {
        transfer_tally(stream, counters.cycles);
        transfer_tally(stream, counters.instructions);
        stream.sum(counters.all_cycles);
        stream.sum(counters.all_instructions);
    });
    stream.list(timeline.workloads, max_workloads, [&](auto& workload) {
        stream.number(workload.key);
        stream.sum(workload.count);
        stream.sum(workload.baseline);
        stream.flag(workload.is_io);
        stream.flag(workload.is_exact);
    });
}

void transfer(auto& stream, auto& profile) {
    stream.text(profile.node);
    stream.number(profile.node_count);
    stream.flag(profile.incomplete);
    stream.texts(profile.reasons);
    stream.list(profile.sites, max_labels, [&](auto& site) { stream.text(site); });
    stream.places(profile.places);
    stream.list(profile.timelines, max_processes,
                [&](auto& timeline) { transfer_timeline(stream, timeline); });
}

bool is_sound(const Timeline& timeline, const NodeProfile& profile) {
    const auto is_sound_period = [&](const Period& period) {
        return period.site < profile.sites.size() && std::ranges::min(period.measured.values) >= 0;
    };
    return timeline.rank < max_ranks && timeline.level <= max_level && timeline.start >= 0 &&
           timeline.start <= latest_time && !timeline.periods.empty() &&
           timeline.first_column ==
               static_cast<std::int64_t>(timeline.start / column_width(timeline.level)) &&
           (timeline.counters.empty() || timeline.counters.size() == timeline.periods.size()) &&
           std::ranges::all_of(timeline.periods, is_sound_period);
}

} // namespace

std::string plain(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        result += letter != separator ? printable(letter) : '?';
    }
    return result;
}

std::string pack(const NodeProfile& profile) {
    Writer writer;
    transfer(writer, profile);
    return std::move(writer.bytes);
}

Result<NodeProfile> unpack(std::string_view bytes) {
    if (!bytes.starts_with(signature)) {
        return fail("a node's profile is damaged, or from a later version of Fathom");
    }
    Reader reader{bytes.substr(signature.size())};
    NodeProfile profile;
    transfer(reader, profile);
    const auto sound = [&](const Timeline& timeline) { return is_sound(timeline, profile); };
    if (reader.damaged || !reader.bytes.empty() || !std::ranges::all_of(profile.timelines, sound)) {
        return fail("a node's profile is damaged");
    }
    return profile;
}

} // namespace fathom::variance
