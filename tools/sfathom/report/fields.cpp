// The fields of the table. Those that sacct has follow it in name, width and value.
#include "tools/sfathom/report/fields.hpp"

#include "common/installation.hpp"
#include "common/record/digest.hpp"
#include "common/slurm_conf.hpp"
#include "common/text.hpp"

#include <grp.h>
#include <sys/wait.h>

#include <algorithm>
#include <map>

namespace fathom::report {
namespace {

template <typename Plain>
Value value(const Plain& plain) {
    if constexpr (std::is_integral_v<Plain>) {
        return std::int64_t{plain};
    } else {
        return plain;
    }
}

template <typename Plain>
Value value(const std::optional<Plain>& plain, std::string_view otherwise = {}) {
    return plain ? value(*plain) : Placeholder{otherwise};
}

const JobFacts& job(const Row& row) {
    return row.record.facts;
}

// A fact that steps leave blank.
template <auto fact>
Value of_job(const Row& row) {
    return row.step ? Value() : value(job(row).*fact);
}

template <auto job_fact, auto step_fact>
Value of_both(const Row& row) {
    return row.step ? value(row.step->facts.*step_fact) : value(job(row).*job_fact);
}

Value id(const Row& row, std::string job_id) {
    return row.step ? job_id + "." + step_label(row.step->facts.step_id) : std::move(job_id);
}

// sacct takes an exit code of 128 or more for a shell's report of a signal, and subtracts 128.
Value exit_code(int status, int most) {
    if (status < 0) {
        return {};
    }
    return fmt::format("{}:{}", WIFEXITED(status) ? WEXITSTATUS(status) & most : 0,
                       WIFSIGNALED(status) ? WTERMSIG(status) : 0);
}

// slurmctld may hear of a step's end after its job's. From 24.05 on, sacct counts it all the same.
Value derived_exit_code(const JobRecord& record) {
    static const auto built = read_conf(library_folder() / "built-for.conf");
    static const bool counts_late_steps = built && built->value_of("SlurmVersion") >= "24.05";
    int status = record.facts.derived_wait_status;
    for (const StepRecord& step : record.steps) {
        if (counts_late_steps && step.facts.step_id < interactive_step) {
            status = std::max(status, step.facts.wait_status);
        }
    }
    return exit_code(status, 255);
}

Seconds elapsed_of(const Row& row) {
    return row.step ? elapsed(row.step->facts.start, row.step->facts.end, row.step->facts.suspended)
                    : elapsed(job(row).start, job(row).end, job(row).suspended);
}

std::int64_t cpus(const Row& row) {
    return row.step ? row.step->facts.cpu_count : job(row).cpu_count;
}

std::string_view requested(const Row& row, std::string_view resource) {
    for (const auto item : split(job(row).requested_tres, ",")) {
        if (const auto [name, amount] = split_once(item, '='); name == resource) {
            return amount;
        }
    }
    return {};
}

Value requested_count(const Row& row, std::string_view resource) {
    return value(parse_number<std::uint32_t>(requested(row, resource)));
}

Value group_name(const Row& row) {
    static std::map<gid_t, std::string> names;
    if (row.step || !row.record.from_controller) {
        return {};
    }
    const auto [known, is_new] = names.try_emplace(job(row).gid);
    if (const group* entry = is_new ? ::getgrgid(job(row).gid) : nullptr) {
        known->second = entry->gr_name;
    }
    return known->second;
}

Value time_limit(const Row& row, bool in_minutes) {
    const auto& limit = job(row).time_limit;
    if (row.step || !row.record.from_controller) {
        return {};
    }
    if (!limit) {
        return Placeholder{job(row).has_run() ? "UNLIMITED" : "Partition_Limit"};
    }
    return in_minutes ? value(limit->count() / 60) : value(*limit);
}

Value wait(const Row& row) {
    return row.step || !row.record.from_controller ? Value() : value(wait_of(job(row)));
}

// sacct's reading, by which a job that was cancelled in the queue waited until then.
Value planned(const Row& row) {
    return row.step ? Value() : wait_of(job(row)).value_or(Seconds());
}

std::span<const StepRecord> steps(const Row& row) {
    return row.step ? std::span(row.step, 1) : row.record.steps;
}

template <auto pick>
Value of_variance(const Row& row) {
    const auto sum = variance_of(steps(row));
    return sum ? value(pick(*sum, *sum->worst->variance)) : Value();
}

template <auto pick>
Value of_boards(const Row& row) {
    const auto sum = row.step ? std::nullopt : board_use_of(row.record);
    return sum ? value(pick(*sum)) : Value();
}

double percent_of_held(const FpgaUse& use, RealSeconds part) {
    return use.held > RealSeconds() ? 100 * part / use.held : 0;
}

using Sum = const VarianceDigest&;
using Worst = const VarianceReport&;

constexpr Field table[] = {
    {"Account", 10, "The account that the job ran under",
     [](const Row& row) { return value(job(row).account); }},
    {"AllocCPUS", 10, "CPUs allocated", [](const Row& row) { return value(cpus(row)); }},
    {"AllocNodes", 10, "Nodes allocated", of_both<&JobFacts::node_count, &StepFacts::node_count>},
    {"AllocTRES", 10, "Resources allocated",
     [](const Row& row) {
         return value(
             Resources{row.step ? row.step->facts.allocated_tres : job(row).allocated_tres});
     }},
    {"Cluster", 10, "The cluster's name", [](const Row& row) { return value(job(row).cluster); }},
    {"CPUTime", 10, "Elapsed times AllocCPUS",
     [](const Row& row) { return value(elapsed_of(row) * cpus(row)); }},
    {"CPUTimeRAW", 10, "CPUTime in seconds",
     [](const Row& row) { return value(elapsed_of(row).count() * cpus(row)); }},
    {"DerivedExitCode", 15, "The highest exit code of the job's steps",
     [](const Row& row) { return row.step ? Value() : derived_exit_code(row.record); }},
    {"Elapsed", 10, "Time run", [](const Row& row) { return value(elapsed_of(row)); }},
    {"ElapsedRaw", 10, "Elapsed in seconds",
     [](const Row& row) { return value(elapsed_of(row).count()); }},
    {"Eligible", 19, "When the job became eligible to run",
     [](const Row& row) {
         return value(row.step ? row.step->facts.start : job(row).eligible, "Unknown");
     }},
    {"End", 19, "When it ended",
     [](const Row& row) {
         return value(row.step ? row.step->facts.end : job(row).end, "Unknown");
     }},
    {"ExitCode", 8, "Exit code and signal",
     [](const Row& row) {
         return exit_code(row.step ? row.step->facts.wait_status : job(row).wait_status, 127);
     }},
    {"GID", 6, "The group's number", of_job<&JobFacts::gid>},
    {"Group", 9, "The group's name", group_name},
    {"JobID", -12, "The job or step, as 123, 123_4, 123+1 or 123.0",
     [](const Row& row) { return id(row, job_label(job(row))); }},
    {"JobIDRaw", -12, "The job's own number, also in an array",
     [](const Row& row) { return id(row, std::to_string(job(row).key.job_id)); }},
    {"JobName", 10, "The name of the job or step", of_both<&JobFacts::name, &StepFacts::name>},
    {"NCPUS", 10, "The same as AllocCPUS", [](const Row& row) { return value(cpus(row)); }},
    {"NNodes", 8, "Nodes allocated, or else requested",
     [](const Row& row) {
         const std::uint32_t count = row.step ? row.step->facts.node_count : job(row).node_count;
         return count > 0 ? value(count) : requested_count(row, "node");
     }},
    {"NodeList", 15, "The nodes",
     [](const Row& row) {
         const std::string& nodes = row.step ? row.step->facts.node_list : job(row).node_list;
         return nodes.empty() ? Placeholder{"None assigned"} : value(nodes);
     }},
    {"NTasks", 8, "The step's tasks",
     [](const Row& row) { return row.step ? value(row.step->facts.task_count) : Value(); }},
    {"Partition", 10, "The partition", of_job<&JobFacts::partition>},
    {"Planned", 10, "Time from Eligible to Start", planned},
    {"QOS", 10, "The quality of service", of_job<&JobFacts::qos>},
    {"ReqCPUS", 8, "CPUs requested",
     [](const Row& row) { return row.step ? value(cpus(row)) : requested_count(row, "cpu"); }},
    {"ReqMem", 10, "Memory requested",
     [](const Row& row) {
         const auto bytes = row.step ? std::nullopt : parse_size(requested(row, "mem"));
         return bytes ? value(Bytes{*bytes}) : Value();
     }},
    {"ReqNodes", 8, "Nodes requested",
     [](const Row& row) {
         return row.step ? value(row.step->facts.node_count) : requested_count(row, "node");
     }},
    {"ReqTRES", 10, "Resources requested",
     [](const Row& row) { return row.step ? Value() : Resources{job(row).requested_tres}; }},
    {"Reserved", 10, "The older name of Planned", planned},
    {"Restarts", 8, "How often the job had been requeued",
     [](const Row& row) { return row.step ? Value() : value(job(row).key.restarts); }},
    {"Start", 19, "When it started",
     [](const Row& row) {
         return value(row.step ? row.step->facts.start : job(row).start,
                      job(row).end ? "None" : "Unknown");
     }},
    {"State", 10, "The state", of_both<&JobFacts::state, &StepFacts::state>},
    {"Submit", 19, "When the job was submitted or requeued",
     of_both<&JobFacts::submit, &StepFacts::start>},
    {"Suspended", 10, "Time suspended", of_both<&JobFacts::suspended, &StepFacts::suspended>},
    {"Timelimit", 10, "The time limit", [](const Row& row) { return time_limit(row, false); }},
    {"TimelimitRaw", 10, "Timelimit in minutes",
     [](const Row& row) { return time_limit(row, true); }},
    {"UID", 6, "The user's number",
     [](const Row& row) { return row.step ? Value() : value(job(row).key.uid); }},
    {"User", 9, "The user's name", of_job<&JobFacts::user>},
    {"WorkDir", 20, "The job's working folder", of_job<&JobFacts::work_folder>},

    {"Wait", 10, "Time in the queue while eligible", wait},
    {"WaitReason", 14, "What the job waited for longest",
     [](const Row& row) {
         const auto& note = row.record.schedule;
         return row.step || !note || note->waits.empty() ? Value() : note->waits.front().reason;
     }},
    {"Predicted", 10, "The run time that the planner expected",
     [](const Row& row) {
         const auto& note = row.record.schedule;
         return row.step || !note ? Value() : value(note->predicted_runtime);
     }},
    {"Expected", 19, "The start that was first forecast",
     [](const Row& row) {
         const auto& note = row.record.schedule;
         return row.step || !note || !note->expected_start ? Value() : *note->expected_start;
     }},
    {"Variance", 8, "Percent of the ranks' time lost to variance",
     of_variance<[](Sum sum, Worst) { return sum.percent_of_observed(sum.lost); }>},
    {"VarCoverage", 11, "Percent of the ranks' time that the analysis could judge",
     of_variance<[](Sum sum, Worst) { return sum.percent_of_observed(sum.covered); }>},
    {"VarCause", 14, "The main cause of the loss",
     of_variance<[](Sum, Worst worst) { return worst.cause; }>},
    {"VarRank", 7, "The rank at fault, rather than those that waited for it",
     of_variance<[](Sum, Worst worst) { return worst.culprit_rank; }>},
    {"VarNode", 10, "That rank's node",
     of_variance<[](Sum, Worst worst) { return worst.culprit_node; }>},
    {"VarPartial", 10, "yes, if the profile is of a running step or lacks a node",
     of_variance<[](Sum sum, Worst) { return std::string(sum.partial ? "yes" : "no"); }>},
    {"ShmemContexts", 13, "The most OpenSHMEM contexts that one PE used",
     [](const Row& row) { return value(contexts_of(steps(row))); }},
    {"FpgaSlots", 9, "FPGA slots, on all nodes",
     of_boards<[](const FpgaUse& use) { return use.slots; }>},
    {"FpgaBusy", 8, "Percent of the job's time in which the board worked for it",
     of_boards<[](const FpgaUse& use) { return percent_of_held(use, use.busy); }>},
    {"FpgaWait", 8, "Percent of the job's time spent waiting for the board",
     of_boards<[](const FpgaUse& use) { return percent_of_held(use, use.waited); }>},
    {"FpgaReloads", 11, "How often the board was reprogrammed for the job",
     of_boards<[](const FpgaUse& use) { return use.reloads; }>},
    {"FpgaMemory", 10, "The most board memory in use",
     of_boards<[](const FpgaUse& use) { return Bytes{use.peak_memory_bytes}; }>},
    {"FpgaEnergy", 10, "Joules, where the board reports them",
     of_boards<[](const FpgaUse& use) { return use.energy_joules; }>},
};

} // namespace

std::span<const Field> fields() {
    return table;
}

Result<const Field*> find_field(std::string_view name) {
    const Field* found = std::ranges::find_if(
        table, [&](const Field& field) { return equal_ignoring_case(field.name, name); });
    if (found == std::end(table) && !name.empty()) {
        found = std::ranges::find_if(table, [&](const Field& field) {
            return equal_ignoring_case(field.name.substr(0, name.size()), name);
        });
    }
    if (found == std::end(table)) {
        return fail("there is no field '{}'; sfathom --helpformat lists them", name);
    }
    return found;
}

} // namespace fathom::report
