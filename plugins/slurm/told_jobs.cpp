// Remembers what the planner has been told of each job, so that a view holds only what has changed.
#include "plugins/slurm/told_jobs.hpp"

#include <algorithm>
#include <utility>

namespace fathom::slurm {
namespace {

using live::JobTable;
using live::JobView;

void append(const JobTable& from, std::span<const JobView> rows, JobTable& to) {
    for (const JobView& row : rows) {
        const std::size_t first_use = to.uses.size();
        const auto uses = from.uses_of(row);
        to.uses.insert(to.uses.end(), uses.begin(), uses.end());
        to.add(row, first_use);
    }
}

bool are_same_but_for_priority(const JobTable& table, std::span<const JobView> rows,
                               const JobTable& told) {
    return std::ranges::equal(rows, told.jobs, [&](JobView row, const JobView& old) {
        const bool has_same_uses = std::ranges::equal(table.uses_of(row), told.uses_of(old));
        row.first_use = old.first_use;
        row.priority = old.priority;
        return has_same_uses && row == old;
    });
}

} // namespace

void ToldJobs::tell(const JobTable& table, bool is_running, live::View& view) {
    for (auto first = table.jobs.begin(); first != table.jobs.end();) {
        const auto last = std::find_if(first, table.jobs.end(),
                                       [&](const JobView& row) { return row.id != first->id; });
        const std::span<const JobView> rows(std::exchange(first, last), last);
        Told& told = jobs_[rows.front().id];
        told.pass = pass_;
        if (std::exchange(told.is_running, is_running) != is_running ||
            !are_same_but_for_priority(table, rows, told.table)) {
            told.table.clear();
            append(table, rows, told.table);
            append(table, rows, is_running ? view.running : view.pending);
        }
        for (std::size_t index = 0; index < rows.size(); ++index) {
            const JobView& row = rows[index];
            if (std::exchange(told.table.jobs[index].priority, row.priority) != row.priority) {
                view.ranks.push_back({row.id, row.partition, row.priority});
            }
        }
    }
}

void ToldJobs::tell(const Reading& reading, live::View& view) {
    if (view.is_whole) {
        jobs_.clear();
    }
    ++pass_;
    tell(reading.pending, false, view);
    tell(reading.running, true, view);
    for (const std::uint32_t job_id : reading.others) {
        if (const auto told = jobs_.find(job_id);
            told != jobs_.end() && told->second.pass != pass_) {
            jobs_.erase(told);
            view.gone.push_back(job_id);
        }
    }
}

} // namespace fathom::slurm
