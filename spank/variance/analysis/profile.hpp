// A node's profile: what travels from the node to wherever the step is analysed.
#pragma once

#include "common/error.hpp"
#include "spank/variance/measures.hpp"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fathom::variance {

inline constexpr std::uint32_t max_ranks = 1U << 22;
inline constexpr std::uint32_t max_columns = 256;
inline constexpr std::uint32_t max_level = 32;
inline constexpr std::size_t max_processes = 2048; // on one node
inline constexpr double latest_time = 1e11;        // seconds since the epoch

// What the comparison with baselines gave, in seconds. An excess is negative for fast fragments.
enum class Judged : std::uint8_t {
    computation_excess,
    communication_excess,
    io_excess,
    covered,
    uncovered_computation,
    count,
};

struct Period {
    Tally<Measure> measured;
    Tally<Judged> judged;
    std::uint16_t site = 0; // the costliest, as an index into the node's sites
    std::uint16_t cpu = 0;
    std::uint16_t thread = 0;

    [[nodiscard]] float operator[](Measure measure) const { return measured[measure]; }
    [[nodiscard]] float operator[](Judged part) const { return judged[part]; }

    [[nodiscard]] float asleep() const {
        return measured[Measure::wall] - measured[Measure::on_cpu] - measured[Measure::denied];
    }

    // Time lost that is not waiting for others. Work that only used up slack has cost nothing.
    [[nodiscard]] float own_loss() const;

    // Adds a share of another period, and takes its labels if it lost more.
    void add(const Period& other, float weight = 1);
};

// Fragments that other ranks may run too.
struct Workload {
    std::uint64_t key = 0;
    float count = 0;
    float baseline = 0; // seconds for each
    bool is_io = false;
    bool is_exact = false; // sized by arguments or instructions, so ranks can be compared
};

// One process. Columns are counted from the epoch, so those of all nodes line up.
struct Timeline {
    std::uint32_t rank = 0;
    std::uint32_t world_size = 0;
    Model model{};
    bool finished = false;
    bool overflowed = false;
    std::uint32_t threads = 0;
    std::uint32_t allowed_cpus = 0;
    std::int32_t only_core = -1; // the core that it is bound to, if to one
    double start = 0;
    std::uint32_t level = 0; // see column_width
    std::int64_t first_column = 0;
    std::vector<Period> periods;
    std::vector<Counters> counters; // for each period, or empty
    std::vector<Workload> workloads;

    [[nodiscard]] std::int64_t end_column() const { return first_column + std::ssize(periods); }
    [[nodiscard]] Period total() const;

    // Merges columns until they have that level.
    void coarsen(std::uint32_t new_level);
};

double column_width(std::uint32_t level);

// The first level at which that many seconds fit in max_columns.
std::uint32_t level_for(double seconds);

struct NodeProfile {
    std::string node;
    std::uint32_t node_count = 0;
    bool incomplete = false;          // still running, or with a file that could not be used
    std::vector<std::string> reasons; // why something was not profiled; each is plain
    std::vector<std::string> sites{""};
    std::map<std::uint16_t, std::string> places; // by CPU
    std::vector<Timeline> timelines;
};

// Parts the reasons of a packed profile, and the two addresses of a site that has no name yet.
inline constexpr char separator = '|';

// With "?" for the separator, and for anything but printable ASCII.
std::string plain(std::string_view text);

std::string pack(const NodeProfile& profile);
Result<NodeProfile> unpack(std::string_view bytes);

} // namespace fathom::variance
