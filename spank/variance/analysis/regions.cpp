// Charges waiting to the slowdowns that caused it, and grows those into regions.
#include "spank/variance/analysis/regions.hpp"

#include <algorithm>
#include <numeric>

namespace fathom::variance {
namespace {

// What the slow ranks lost in one column.
struct Delay {
    float longest = 0;
    float longest_lasting = 0; // of slowdowns so long that waiting for them is in the baselines
    float sum = 0;
    float waiting = 0;
};

void for_each_loss(const Job& job, const Slowdown& slowdown, auto visit) {
    const Row& row = job.rows[slowdown.row];
    for (std::size_t index = slowdown.begin; index < slowdown.end; ++index) {
        const Period& period = row.timeline.periods[index];
        visit(row.offset + index, period, std::max(loss_to(slowdown.part, row, period), 0.0F));
    }
}

std::vector<Delay> delays_of(const Job& job, std::span<const Slowdown> slowdowns) {
    std::vector<Delay> delays(job.columns);
    for (const Slowdown& slowdown : slowdowns) {
        if (slowdown.is_network()) {
            continue;
        }
        const std::size_t periods = job.rows[slowdown.row].timeline.periods.size();
        const bool lasting = (slowdown.end - slowdown.begin) * 3 > periods * 2;
        for_each_loss(job, slowdown, [&](std::size_t column, const Period&, float loss) {
            Delay& delay = delays[column];
            delay.longest = std::max(delay.longest, loss);
            delay.longest_lasting = std::max(delay.longest_lasting, lasting ? loss : 0);
            delay.sum += loss;
        });
    }
    return delays;
}

// A rank cannot have been held up for longer than the slowest rank was, less what it lost itself.
void add_waiting(const Job& job, std::span<const Slowdown> slowdowns, std::vector<Delay>& delays) {
    auto next = slowdowns.begin();
    std::vector<float> counted;
    for (std::size_t index = 0; index < job.rows.size(); ++index) {
        counted.assign(job.columns, 0);
        for (; next != slowdowns.end() && next->row == index; ++next) {
            for_each_loss(job, *next, [&](std::size_t column, const Period&, float loss) {
                counted[column] += loss;
            });
        }
        std::size_t column = job.rows[index].offset;
        for (const Period& period : job.rows[index].timeline.periods) {
            Delay& delay = delays[column];
            const float waited =
                std::max(period[Judged::communication_excess],
                         std::min(period[Measure::communication], delay.longest_lasting));
            delay.waiting += std::max(std::min(waited, delay.longest - counted[column]), 0.0F);
            ++column;
        }
    }
}

// The label, such as the CPU, under which the slowdown lost most.
std::uint16_t main_label(const Job& job, const Slowdown& slowdown, std::uint16_t Period::*label) {
    std::map<std::uint16_t, float> losses;
    for_each_loss(job, slowdown, [&](std::size_t, const Period& period, float loss) {
        losses[period.*label] += loss;
    });
    return std::ranges::max_element(losses, {}, [](auto& entry) { return entry.second; })->first;
}

Activity activity_of(const Slowdown& slowdown) {
    if (slowdown.is_network()) {
        return Activity::communication;
    }
    return slowdown.part == Part::io ? Activity::io : Activity::computation;
}

SlowRegion describe(const Job& job, const std::vector<const Slowdown*>& members) {
    const Slowdown& worst = **std::ranges::max_element(members, {}, &Slowdown::loss);
    const Row& row = job.rows[worst.row];
    SlowRegion region{
        .activity = activity_of(worst),
        .first_rank = job.rows[members.front()->row].timeline.rank,
        .last_rank = job.rows[members.back()->row].timeline.rank,
        .begin = RealSeconds::max(),
        .cause = worst.diagnosis.cause,
        .evidence = worst.diagnosis.evidence,
        .culprit_rank = row.timeline.rank,
        .node = row.node->node,
        .call_site = row.node->sites[main_label(job, worst, &Period::site)],
    };
    const auto place = row.node->places.find(main_label(job, worst, &Period::cpu));
    region.place = place != row.node->places.end() ? place->second : "";
    for (const Slowdown* member : members) {
        const auto time_of = [&](std::size_t index) {
            const auto column = static_cast<double>(job.rows[member->row].offset + index);
            return RealSeconds(std::max(job.origin + column * job.width, 0.0));
        };
        region.begin = std::min(region.begin, time_of(member->begin));
        region.end = std::max(region.end, time_of(member->end));
        region.lost += RealSeconds(member->loss + member->waiting);
    }
    return region;
}

bool touch(const Job& job, const Slowdown& left, const Slowdown& right) {
    const std::size_t left_offset = job.rows[left.row].offset;
    const std::size_t right_offset = job.rows[right.row].offset;
    return left_offset + left.begin <= right_offset + right.end &&
           right_offset + right.begin <= left_offset + left.end &&
           left.diagnosis.cause == right.diagnosis.cause;
}

} // namespace

void charge_waiting(const Job& job, std::span<Slowdown> slowdowns) {
    // Processes that only have threads do not wait for each other.
    if (job.rows.front().timeline.model == Model::threads) {
        return;
    }
    auto delays = delays_of(job, slowdowns);
    add_waiting(job, slowdowns, delays);
    for (Slowdown& slowdown : slowdowns) {
        for_each_loss(job, slowdown, [&](std::size_t column, const Period&, float loss) {
            if (loss > 0 && !slowdown.is_network()) {
                slowdown.waiting += delays[column].waiting * (loss / delays[column].sum);
            }
        });
    }
}

std::vector<SlowRegion> grow_regions(const Job& job, std::span<const Slowdown> slowdowns) {
    std::vector<std::size_t> parents(slowdowns.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](std::size_t index) {
        while (parents[index] != index) {
            index = parents[index] = parents[parents[index]];
        }
        return index;
    };
    const auto rank_of = [&](std::size_t index) {
        return job.rows[slowdowns[index].row].timeline.rank;
    };
    // A rank has a few rows with a few dozen slowdowns each, unless a job forged its files.
    constexpr std::size_t farthest = 512;
    std::size_t first = 0;
    for (std::size_t index = 0; index < slowdowns.size(); ++index) {
        while (first + farthest < index || rank_of(first) + 1 < rank_of(index)) {
            ++first;
        }
        for (std::size_t other = first; other < index; ++other) {
            if (touch(job, slowdowns[index], slowdowns[other])) {
                parents[root_of(index)] = root_of(other);
            }
        }
    }
    std::map<std::size_t, std::vector<const Slowdown*>> groups;
    for (std::size_t index = 0; index < slowdowns.size(); ++index) {
        groups[root_of(index)].push_back(&slowdowns[index]);
    }
    std::vector<SlowRegion> regions;
    regions.reserve(groups.size());
    for (const auto& [root, members] : groups) {
        regions.push_back(describe(job, members));
    }
    std::ranges::sort(regions, std::greater(), &SlowRegion::lost);
    return regions;
}

} // namespace fathom::variance
