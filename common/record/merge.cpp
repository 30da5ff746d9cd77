// What a piece adds to its run's record.
#include "common/record/merge.hpp"

#include "common/hostlist.hpp"

#include <sys/wait.h>

#include <algorithm>

namespace fathom {
namespace {

using namespace std::chrono_literals;

// sacct lists the batch, extern and interactive steps first.
auto place_of_step(auto& steps, std::uint32_t step_id) {
    return std::ranges::lower_bound(
        steps, static_cast<std::int32_t>(step_id), {},
        [](const StepRecord& step) { return static_cast<std::int32_t>(step.facts.step_id); });
}

// The first word on a run's end stands, as in sacct: slurmctld changes its exit code afterwards.
void merge_job(JobRecord& record, const JobFacts& told) {
    const JobFacts& known = record.facts;
    const bool is_stale = (known.end && known.state != "UNKNOWN") || (known.start && !told.start);
    if (!record.from_controller || !is_stale) {
        record.facts = told;
        record.from_controller = true;
    }
}

// The components of "srun a : b" within one job have one step id, and no node in common. They make
// one row, which fails if any of them does.
void merge_component(StepRecord& step, const StepFacts& told) {
    StepFacts& whole = step.facts;
    const auto nodes_of = [](const StepFacts& facts) {
        return expand_hostlist(facts.node_list).value_or(std::vector<std::string>());
    };
    const auto known = nodes_of(whole);
    const auto own = nodes_of(told);
    if (!own.empty() && std::ranges::count(known, own.front()) == 0) {
        whole.node_list += "," + told.node_list;
        whole.node_count += told.node_count;
        whole.cpu_count += told.cpu_count;
        whole.task_count += told.task_count;
        whole.allocated_tres.clear();
    }
    if (!told.end) {
        return;
    }
    if (!step.progress.controller_ended || told.wait_status > whole.wait_status) {
        whole.wait_status = told.wait_status;
        whole.state = told.state;
    }
    whole.end = std::max(whole.end, told.end);
    step.progress.controller_ended = true;
}

void merge_controller_step(StepRecord& step, const StepFacts& told) {
    if (step.progress.controller_started && told.step_id < interactive_step &&
        told.node_list != step.facts.node_list) {
        merge_component(step, told);
        return;
    }
    if (step.progress.controller_ended) {
        return;
    }
    const StepFacts known = std::exchange(step.facts, told);
    if (!told.end && known.end) {
        step.facts.end = known.end;
        step.facts.state = known.state;
    }
    if (!told.end) {
        step.facts.wait_status = known.wait_status;
    }
    step.progress.controller_started = true;
    step.progress.controller_ended = told.end.has_value();
}

void merge_node_step(StepRecord& step, const NodeStep& told) {
    StepProgress& progress = step.progress;
    const bool is_first_node = told.place.node_index == 0;
    const bool is_news = step.facts.state.empty() || (is_first_node && !progress.first_node_start);
    progress.wants_profiles |= told.place.wants_variance || told.place.wants_shmem;
    if (is_first_node) {
        progress.first_node_start = told.facts.start;
    }
    if (progress.controller_ended) {
        return;
    }
    const StepFacts known = step.facts;
    if (is_news && !progress.controller_started) {
        step.facts = told.facts;
    }
    step.facts.wait_status = std::max(known.wait_status, told.facts.wait_status);
    step.facts.end = is_first_node || known.end ? std::max(known.end, told.facts.end) : known.end;
    step.facts.state = step.facts.end ? state_after(step.facts.wait_status) : "RUNNING";
}

// Where the select plugin is not loaded, this is all that is known of a job.
void infer_job_from_steps(JobRecord& record) {
    JobFacts& job = record.facts;
    const StepRecord* batch = find_step(record, batch_step);
    bool running = false;
    job.wait_status = 0;
    for (const StepRecord& step : record.steps) {
        job.submit = std::min(job.submit, step.facts.start);
        job.end = std::max(job.end, step.facts.end);
        running = running || !step.facts.end;
        if (batch == nullptr || &step == batch) {
            job.wait_status = std::max(job.wait_status, step.facts.wait_status);
        }
        if (step.facts.node_count > job.node_count) {
            job.node_count = step.facts.node_count;
            job.node_list = step.facts.node_list;
        }
        job.cpu_count = std::max(job.cpu_count, step.facts.cpu_count);
    }
    job.eligible = job.start = job.submit;
    job.end = running ? std::nullopt : std::max<std::optional<Timestamp>>(job.end, job.submit);
    job.state = running ? "RUNNING" : state_after(job.wait_status);
}

} // namespace

const StepRecord* find_step(const JobRecord& record, std::uint32_t step_id) {
    const auto found = place_of_step(record.steps, step_id);
    return found != record.steps.end() && found->facts.step_id == step_id ? &*found : nullptr;
}

StepRecord& step_of(JobRecord& record, std::uint32_t step_id) {
    auto place = place_of_step(record.steps, step_id);
    if (place == record.steps.end() || place->facts.step_id != step_id) {
        place = record.steps.insert(place, {.facts = {.step_id = step_id}});
    }
    return *place;
}

void merge_piece(JobRecord& record, const Piece& piece) {
    if (piece.facts) {
        merge_job(record, *piece.facts);
    }
    if (piece.schedule) {
        record.schedule = piece.schedule;
    }
    if (piece.step) {
        merge_controller_step(step_of(record, piece.step->step_id), *piece.step);
    }
    if (piece.node_step) {
        merge_node_step(step_of(record, piece.node_step->facts.step_id), *piece.node_step);
        if (record.facts.name.empty()) {
            record.facts.name = piece.node_step->job_name;
        }
    }
    // A stay's length, to the nanosecond, tells it from the job's other stays on that node.
    if (piece.board && std::ranges::none_of(record.boards, [&](const FpgaUse& known) {
            return known.node == piece.board->node && known.held == piece.board->held;
        })) {
        record.boards.push_back(*piece.board);
    }
    // The extern step lasts as long as the job. Not every release of Slurm tells of its end.
    if (const StepRecord* known = find_step(record, extern_step);
        known && !known->facts.end && record.facts.end) {
        StepFacts& step = step_of(record, extern_step).facts;
        step.end = record.facts.end;
        step.state = state_after(0);
    }
    if (!record.from_controller) {
        infer_job_from_steps(record);
    }
}

bool merge_results(JobRecord& record, const StepResults& told) {
    StepRecord& step = step_of(record, told.step_id);
    step.progress.wants_profiles = true;
    if (step.progress.has_all_profiles ||
        (!told.has_all_profiles && (step.variance || step.shmem))) {
        return false;
    }
    step.variance = told.variance;
    step.shmem = told.shmem;
    step.progress.has_all_profiles = told.has_all_profiles;
    return true;
}

bool is_settled(const JobRecord& record, Timestamp time) {
    const JobFacts& job = record.facts;
    if (!job.end) {
        // slurmctld lost the job, or its last piece was lost. A year is its longest limit.
        const Seconds limit = job.time_limit.value_or(std::chrono::days(365));
        return time > job.start.value_or(job.submit + std::chrono::days(365)) + limit +
                          std::chrono::days(7);
    }
    const bool complete = std::ranges::all_of(record.steps, [](const StepRecord& step) {
        return step.facts.end && step.progress.has_all_profiles == step.progress.wants_profiles;
    });
    return time >= *job.end + (complete ? Seconds(10s) : Seconds(10min));
}

void close_run(JobRecord& record) {
    JobFacts& job = record.facts;
    if (!job.end) {
        job.end = job.start.value_or(job.submit) + job.time_limit.value_or(0s);
        job.state = "UNKNOWN";
    }
    for (StepRecord& step : record.steps) {
        if (!step.facts.end) {
            step.facts.end = std::max(*job.end, step.facts.start);
            step.facts.state = "CANCELLED";
        }
    }
}

std::string state_after(int wait_status) {
    if (wait_status == 0) {
        return "COMPLETED";
    }
    return WIFSIGNALED(wait_status) ? "CANCELLED" : "FAILED";
}

} // namespace fathom
