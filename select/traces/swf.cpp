// The Standard Workload Format of the Parallel Workloads Archive, and MetaCentrum's dialect of it.
#include "select/traces/formats.hpp"

#include "common/text.hpp"
#include "select/site/inventory.hpp"
#include "select/text/values.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fathom::select {
namespace {

// Positions from 0. The format's definition counts from 1, and writes -1 for unknown.
namespace field {
constexpr std::size_t job = 0;
constexpr std::size_t submit = 1;
constexpr std::size_t wait = 2;
constexpr std::size_t runtime = 3;
constexpr std::size_t allocated_processors = 4;
constexpr std::size_t requested_processors = 7;
constexpr std::size_t limit = 8;
constexpr std::size_t memory = 9;
constexpr std::size_t status = 10;
constexpr std::size_t user = 11;
constexpr std::size_t executable = 13;
constexpr std::size_t standard_count = 18;
// MetaCentrum adds the CPUs in braces, the queue, and a PBS request such as 2:ppn=8.
constexpr std::size_t cpu_list = 18;
constexpr std::size_t node_request = 20;
} // namespace field

constexpr std::int64_t kibi = 1024;

void split_words(std::string_view line, Fields& words) {
    const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
    words.clear();
    const auto* begin = std::find_if_not(line.begin(), line.end(), is_blank);
    while (begin != line.end()) {
        const auto* end = std::find_if(begin, line.end(), is_blank);
        words.emplace_back(begin, end);
        begin = std::find_if_not(end, line.end(), is_blank);
    }
}

class SwfReader {
public:
    SwfReader(Lines& lines, TraceBuilder& builder)
        : lines_(lines), builder_(builder), cpu_(builder.resource("cpu")) {}

    Status read(std::string_view line) {
        split_words(line, words_);
        if (words_.empty() || words_.front().starts_with(';')) {
            return {};
        }
        if (Status parsed = parse_numbers(); !parsed) {
            return parsed;
        }
        const Amount requested = numbers_[field::requested_processors];
        const Amount cpus = requested > 0 ? requested : numbers_[field::allocated_processors];
        if (numbers_[field::status] >= 2 && numbers_[field::status] <= 4) {
            builder_.skip("part of a job that another record sums up");
        } else if (numbers_[field::runtime] <= 0) {
            builder_.skip("never ran, or ran for 0 s");
        } else if (cpus <= 0) {
            builder_.skip("processors not recorded");
        } else if (numbers_[field::submit] < 0) {
            builder_.skip("submit time not recorded");
        } else {
            return builder_.add(entry(cpus));
        }
        return {};
    }

private:
    Status parse_numbers() {
        if (words_.size() < field::standard_count) {
            return lines_.blame(fmt::format("an SWF record has {} fields, and this has {}",
                                            field::standard_count, words_.size()));
        }
        for (std::size_t index = field::submit; index < numbers_.size(); ++index) {
            const auto number = parse_rounded(words_[index]);
            if (!number || (index <= field::runtime && Seconds(*number) > latest_time)) {
                return lines_.blame(fmt::format("field {} is {}, which is not a number in range",
                                                index + 1, excerpt(words_[index])));
            }
            numbers_[index] = *number;
        }
        return {};
    }

    Entry entry(Amount cpus) {
        Entry entry{.id = words_[field::job],
                    .submit = Timestamp(Seconds(numbers_[field::submit])),
                    .runtime = Seconds(numbers_[field::runtime]),
                    .limit = Seconds(numbers_[field::limit]),
                    .user = words_[field::user] == "-1" ? "" : words_[field::user],
                    .kind = parse_number<std::uint64_t>(words_[field::executable]).value_or(0)};
        if (numbers_[field::wait] >= 0) {
            entry.start = entry.submit + Seconds(numbers_[field::wait]);
        }
        entry.ask(cpu_, cpus);

        // The standard gives KiB for each processor; MetaCentrum gives bytes in all.
        const bool metacentrum = field_in(words_, field::cpu_list).starts_with('{');
        if (const Amount memory = numbers_[field::memory]; memory > 0) {
            const double kibibytes = metacentrum ? 1.0 * memory / kibi : 1.0 * memory * cpus;
            const double mebibytes = std::min<double>(kibibytes / kibi, largest_amount);
            entry.ask(memory_resource(), static_cast<Amount>(std::ceil(mebibytes)));
        }
        if (metacentrum) {
            const auto request = split_once(field_in(words_, field::node_request), ':').first;
            entry.nodes = parse_number<std::uint32_t>(request).value_or(0);
        }
        return entry;
    }

    // Most logs record no memory, so it counts as mentioned only once a job asks for it.
    std::optional<ResourceId> memory_resource() {
        if (!std::exchange(memory_mentioned_, true)) {
            memory_ = builder_.resource("mem");
        }
        return memory_;
    }

    Lines& lines_;
    TraceBuilder& builder_;
    std::optional<ResourceId> cpu_;
    std::optional<ResourceId> memory_;
    bool memory_mentioned_ = false;
    Fields words_;
    std::array<std::int64_t, field::status + 1> numbers_{};
};

} // namespace

bool SwfHeader::take(std::string_view line) {
    line = trim(line);
    if (!line.starts_with(';')) {
        return false;
    }
    const auto [key, value] = split_once(line.substr(1), ':');
    const auto count = parse_number<std::uint32_t>(split_once(trim(value), ' ').first);
    if (count > 0U && equal_ignoring_case(trim(key), "MaxProcs")) {
        processors = *count;
    } else if (count > 0U && equal_ignoring_case(trim(key), "MaxNodes")) {
        nodes = *count;
    }
    return true;
}

bool is_swf_record(std::string_view line) {
    Fields words;
    split_words(line, words);
    return words.size() >= field::standard_count &&
           std::all_of(words.begin(), words.begin() + field::user,
                       [](std::string_view word) { return parse_rounded(word).has_value(); });
}

Status read_swf(std::string_view first_record, const SwfHeader& header, Lines& lines,
                TraceBuilder& builder) {
    Site& site = builder.site();
    if (const auto cpus = header.processors ? header.processors : header.nodes;
        cpus && !find_resource(site, "cpu")) {
        if (const auto added = add_resource(site, "cpu", *cpus); !added) {
            return failure_of(added);
        }
    }
    SwfReader reader(lines, builder);
    for (std::optional line = first_record; line; line = lines.next()) {
        if (Status read = reader.read(*line); !read) {
            return read;
        }
    }
    return {};
}

} // namespace fathom::select
