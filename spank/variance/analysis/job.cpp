// The profiles of all of a step's nodes, on one grid of ranks and columns.
#include "spank/variance/analysis/job.hpp"

#include "spank/variance/analysis/statistics.hpp"

#include <algorithm>

namespace fathom::variance {
namespace {

float usually_asleep(const Timeline& timeline) {
    std::vector<Weighted> shares;
    for (const Period& period : timeline.periods) {
        if (const float wall = period[Measure::wall]; wall > 0) {
            shares.push_back({period.asleep() / wall, wall});
        }
    }
    return quantile(std::move(shares), 0.25F);
}

void gather_rows(Job& job) {
    for (NodeProfile& node : job.nodes) {
        for (Timeline& timeline : node.timelines) {
            const Period total = timeline.total();
            if (total[Measure::wall] > 0) {
                Row& row = job.rows.emplace_back(Row{.node = &node, .total = total});
                row.usually_asleep = usually_asleep(timeline);
                row.timeline = std::move(timeline);
            }
        }
        node.timelines.clear();
    }
    // Beside a parallel program, threaded ones are the script's tools.
    const auto only_threads = [](const Row& row) { return row.timeline.model == Model::threads; };
    if (!std::ranges::all_of(job.rows, only_threads)) {
        std::erase_if(job.rows, only_threads);
    }
    std::ranges::sort(job.rows, {}, [](const Row& row) {
        return std::pair(row.timeline.rank, row.timeline.start);
    });
}

void align_rows(Job& job) {
    double start = latest_time;
    double end = 0;
    std::uint32_t level = 0;
    for (const Row& row : job.rows) {
        const Timeline& timeline = row.timeline;
        start = std::min(start, timeline.start);
        end = std::max(end, static_cast<double>(timeline.end_column() - 1) *
                                column_width(timeline.level));
        level = std::max(level, timeline.level);
    }
    level = std::max(level, level_for(end - start));
    job.width = column_width(level);
    const auto first_column = static_cast<std::int64_t>(start / job.width);
    job.origin = static_cast<double>(first_column) * job.width - start;
    for (Row& row : job.rows) {
        row.timeline.coarsen(level);
        row.offset = row.timeline.first_column - first_column;
        job.columns = std::max(job.columns, row.offset + row.timeline.periods.size());
    }
}

void count_ranks(Job& job) {
    std::uint32_t world_size = 0;
    for (std::size_t index = 0; index < job.rows.size(); ++index) {
        const Timeline& timeline = job.rows[index].timeline;
        job.ranks += index == 0 || timeline.rank != job.rows[index - 1].timeline.rank ? 1 : 0;
        world_size =
            std::max(world_size, timeline.model == Model::threads ? 0 : timeline.world_size);
    }
    job.has_all_ranks = job.ranks >= world_size && job.has_all_nodes;
}

void find_typical(Job& job) {
    for (std::size_t measure = 0; measure < job.typical.measured.values.size(); ++measure) {
        std::vector<Weighted> rates;
        rates.reserve(job.rows.size());
        for (const Row& row : job.rows) {
            rates.push_back({row.total.measured.values[measure] / row.total[Measure::wall]});
        }
        job.typical.measured.values[measure] = quantile(std::move(rates), 0.5F);
    }
    // Of two ranks, the median is the smaller, and the one with less CPU time is not the healthy
    // one.
    std::vector<Weighted> sleeps;
    sleeps.reserve(job.rows.size());
    for (const Row& row : job.rows) {
        sleeps.push_back({row.total.asleep() / row.total[Measure::wall]});
    }
    job.typical.measured[Measure::on_cpu] +=
        job.typical.asleep() - quantile(std::move(sleeps), 0.5F);
}

void find_typical_counters(Job& job) {
    std::vector<Counters> totals;
    for (const Row& row : job.rows) {
        Counters total;
        for (const Counters& counters : row.timeline.counters) {
            total.add(counters);
        }
        if (total.all_instructions > 0) {
            totals.push_back(total);
        }
    }
    std::ranges::sort(totals, {},
                      [](const Counters& all) { return all.all_cycles / all.all_instructions; });
    job.typical_counters = totals.empty() ? Counters() : totals[(totals.size() - 1) / 2];
}

} // namespace

Job assemble(std::span<const std::string> node_profiles) {
    Job job;
    for (const std::string& bytes : node_profiles) {
        if (auto profile = unpack(bytes)) {
            job.nodes.push_back(std::move(*profile));
        } else {
            job.problem = profile.error().message;
        }
    }
    job.has_all_nodes =
        job.problem.empty() && std::ranges::all_of(job.nodes, [&](const NodeProfile& node) {
            return node.node_count <= job.nodes.size();
        });
    gather_rows(job);
    if (!job.rows.empty()) {
        align_rows(job);
        count_ranks(job);
        find_typical(job);
        find_typical_counters(job);
    }
    return job;
}

} // namespace fathom::variance
