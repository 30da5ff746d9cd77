// Jobs added up by user, account or partition.
#include "tools/sfathom/report/totals.hpp"

#include "common/record/digest.hpp"

#include <algorithm>

namespace fathom::report {

void Totals::add(const JobRecord& record) {
    constexpr std::string_view failures[] = {"FAILED",   "TIMEOUT",   "OUT_OF_MEMORY",
                                             "DEADLINE", "NODE_FAIL", "BOOT_FAIL"};
    const JobFacts& job = record.facts;
    Sum& sum = sums_[key_->get({record})];
    ++sum.jobs;
    sum.failed += std::ranges::count(failures, job.state);
    sum.cpu_time += elapsed(job.start, job.end, job.suspended) * job.cpu_count;
    if (job.has_run() && record.from_controller) {
        ++sum.started;
        sum.wait += wait_of(job).value_or(Seconds());
    }
    if (const auto variance = variance_of(record.steps)) {
        ++sum.profiled;
        sum.observed += variance->observed;
        sum.lost += variance->lost;
    }
    for (const FpgaUse& use : record.boards) {
        sum.slot_time += use.held * use.slots;
    }
}

std::vector<Column> Totals::columns() const {
    return {{key_->name, -32, true},
            {"Jobs", 20, true},
            {"Failed", 20, true},
            {"CPUTime", 20, true},
            {"MeanWait", 20, true},
            {"Profiled", 20, true},
            {"Variance", 20, true, true},
            {"TimeLost", 20, true, true},
            {"FpgaSlotTime", 20, true, true}};
}

std::vector<std::vector<Value>> Totals::rows() const {
    const auto unless_zero = [](RealSeconds length) {
        return length > RealSeconds() ? std::chrono::round<Seconds>(length) : Value();
    };
    std::vector<std::vector<Value>> rows;
    rows.reserve(sums_.size());
    for (const auto& [key, sum] : sums_) {
        rows.push_back({key, sum.jobs, sum.failed, sum.cpu_time,
                        sum.started > 0 ? sum.wait / sum.started : Value(), sum.profiled,
                        sum.observed > RealSeconds() ? 100 * sum.lost / sum.observed : Value(),
                        unless_zero(sum.lost), unless_zero(sum.slot_time)});
    }
    std::ranges::stable_sort(rows, std::greater(), [](const std::vector<Value>& row) {
        return std::get<Seconds>(row[3]);
    });
    return rows;
}

} // namespace fathom::report
