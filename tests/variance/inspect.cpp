// variance-inspect [--pack FILE] [--periods] FOLDER-OR-PROFILE...: the report that fathomd would
// make of these nodes, as lines of "name value", for tests and benchmarks that need no cluster.
#include "spank/variance/analysis.hpp"
#include "spank/variance/analysis/job.hpp"

#include <unistd.h>

namespace fathom::variance {
namespace {

std::string profile_of(const Path& path) {
    if (!std::filesystem::is_directory(path)) {
        return read_file(path, 1 << 30).value();
    }
    StepFolder folder{.step = {.node = path.filename(), .node_count = 1}, .path = path};
    folder.step.job.uid = ::getuid();
    return collect_profile(folder);
}

void print_periods(const Job& job) {
    fmt::print("# rank time loss compute wait io covered denied cpu faults yardstick\n");
    for (const Row& row : job.rows) {
        auto column = static_cast<double>(row.offset);
        for (const Period& period : row.timeline.periods) {
            fmt::print("{} {:.2f}", row.timeline.rank, job.origin + job.width * column++);
            for (const float time :
                 {period.own_loss(), period[Judged::computation_excess],
                  period[Judged::communication_excess], period[Judged::io_excess],
                  period[Judged::covered], period[Measure::denied], period[Measure::on_cpu]}) {
                fmt::print(" {:4.0f}", 100 * time / job.width);
            }
            fmt::print(" {:6.0f} {:.2f}\n", period[Measure::minor_faults],
                       1e6 * period[Measure::yardstick_time] / period[Measure::yardstick_runs]);
        }
    }
}

void print(const VarianceReport& report) {
    const auto percent = [&](RealSeconds part) { return 100 * (part / report.observed); };
    if (!report.not_profiled.empty()) {
        fmt::print("not-profiled {}\n", report.not_profiled);
    }
    fmt::print("partial {}\ntier {}\nranks {}\nobserved {:.3f}\ncoverage {:.0f}\nlost {:.2f}\n",
               report.partial, report.tier, report.ranks, report.observed.count(),
               percent(report.covered), percent(report.lost));
    fmt::print("cause {}\nculprit {}\n", report.cause,
               report.culprit_rank ? std::to_string(*report.culprit_rank) : "none");
    for (const HeatMap& map : report.heat_maps) {
        constexpr std::array names{"computation", "communication", "io"};
        fmt::print("map {}\n", names.at(static_cast<std::size_t>(map.activity)));
    }
    for (const SlowRegion& region : report.regions) {
        fmt::print("region {} {} {:.2f} {:.2f} {:.2f} ranks {}-{}; {}; {}; {}\n",
                   region.culprit_rank, region.cause, region.begin.count(), region.end.count(),
                   region.lost.count(), region.first_rank, region.last_rank, region.evidence,
                   region.place, region.call_site);
    }
    for (const std::string& advice : report.advice) {
        fmt::print("advice {}\n", advice);
    }
}

void print_nodes(const Job& job) {
    for (const NodeProfile& node : job.nodes) {
        for (const std::string& site : node.sites) {
            fmt::print("site {}\n", site);
        }
    }
    double start = latest_time;
    for (const Row& row : job.rows) {
        fmt::print("rank {} waits {:.0f} with {} threads\n", row.timeline.rank,
                   100 * row.total[Measure::communication] / row.total[Measure::wall],
                   row.timeline.threads);
        start = std::min(start, row.timeline.start);
    }
    fmt::print("start {:.3f}\n", start);
}

} // namespace
} // namespace fathom::variance

int main(int count, char** arguments) {
    using namespace fathom;
    using namespace fathom::variance;
    const std::vector<std::string> words(arguments + 1, arguments + count);
    std::vector<std::string> profiles;
    Path packed;
    bool periods = false;
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (words[index] == "--pack") {
            packed = words.at(++index);
        } else if (words[index] == "--periods") {
            periods = true;
        } else {
            profiles.push_back(profile_of(words[index]));
        }
    }
    if (!packed.empty() && !replace_file(packed, profiles.at(0), 0644)) {
        return EXIT_FAILURE;
    }
    const Job job = assemble(profiles);
    if (periods) {
        print_periods(job);
    }
    print(analyse(profiles));
    print_nodes(job);
}
