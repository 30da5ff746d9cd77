// Tells the spool of each step, and lends a folder to those that are measured.
#include "common/hostlist.hpp"
#include "common/record/digest.hpp"
#include "common/spool/step_handover.hpp"
#include "common/text.hpp"
#include "plugins/spank/feature.hpp"
#include "plugins/spank/summary.hpp"
#include "spank/variance/analysis.hpp"

#include <algorithm>
#include <climits>

namespace fathom::spank {
namespace {

NodeStep this_step;
BatchSummary summary;
std::optional<LentFolder> folder;
std::string trouble; // why there is no folder

std::uint32_t number_of(const Step& step, spank_item_t item) {
    std::uint32_t number = 0;
    spank_get_item(step.handle, item, &number);
    return number;
}

// The job's environment is its user's word. Here it labels only that user's own record.
std::string label_from(const Step& step, const char* variable) {
    constexpr std::size_t longest_label = 16384;
    return step.get(variable).value_or("").substr(0, longest_label);
}

std::string name_of(const Step& step) {
    if (step.step_id >= interactive_step) {
        return step_label(step.step_id);
    }
    char** words = step.arguments();
    return words != nullptr ? Path(words[0]).filename().native().substr(0, NAME_MAX) : "";
}

// In "srun a : b" within one job, SPANK tells each component only of itself, though all have the
// same step id. The components of a heterogeneous job are jobs of their own.
void widen_to_whole_step(const Step& step, StepOnNode& place) {
    const auto count = [&](const char* variable) {
        return parse_number<std::uint32_t>(label_from(step, variable)).value_or(0);
    };
    if (count("SLURM_STEP_NUM_NODES") <= place.node_count || step.get("SLURM_HET_SIZE")) {
        return;
    }
    const auto nodes = expand_hostlist(label_from(step, "SLURM_STEP_NODELIST"))
                           .value_or(std::vector<std::string>());
    if (const auto own = std::ranges::find(nodes, step.node); own != nodes.end()) {
        place.node_index = own - nodes.begin();
        place.node_count = nodes.size();
        place.task_count = count("SLURM_STEP_NUM_TASKS");
    }
}

NodeStep describe(const Step& step) {
    const bool is_srun = step.step_id < interactive_step;
    StepOnNode place{.job = step.job,
                     .step_id = step.step_id,
                     .node = step.node,
                     .node_index = is_srun ? number_of(step, S_JOB_NODEID) : 0,
                     .node_count = is_srun ? number_of(step, S_JOB_NNODES) : 1,
                     .task_count = is_srun ? number_of(step, S_JOB_TOTAL_TASK_COUNT) : 1,
                     .wants_variance = step.wants_variance,
                     .wants_shmem = step.wants_shmem};
    if (is_srun) {
        widen_to_whole_step(step, place);
    }
    const StepFacts facts{.step_id = step.step_id,
                          .name = name_of(step),
                          .state = "RUNNING",
                          .start = now(),
                          .node_list =
                              is_srun ? label_from(step, "SLURM_STEP_NODELIST") : step.node,
                          .node_count = place.node_count,
                          .cpu_count = place.task_count * number_of(step, S_STEP_CPUS_PER_TASK),
                          .task_count = place.task_count};
    return {place, facts, label_from(step, "SLURM_JOB_NAME")};
}

Status spool(const Step& step) {
    return Spool(step.settings.spool).add(piece_of(this_step));
}

// Not as an error, which slurmstepd could show in the job's output.
void log_quietly(const Status& status) {
    if (!status) {
        slurm_info("fathom: %s", status.error().message.c_str());
    }
}

void lend_folder(Step& step) {
    if (auto lent = LentFolder::create(Spool(step.settings.spool), this_step)) {
        folder = std::move(*lent);
        step.folder = folder->path();
        step.set(step_folder_variable, step.folder);
    } else {
        trouble = "the step got no folder in the spool: " + lent.error().message;
        this_step.profile = variance::without_profile(this_step.place, trouble);
    }
}

// Nothing here fails the step: a job is worth more than its record.
Status begin_step(Step& step) {
    // An enclosing step's folder would have been inherited.
    step.unset(step_folder_variable);
    if (step.step_id == extern_step) {
        return {};
    }
    const Status begun = without_exceptions([&] {
        this_step = describe(step);
        summary.begin_step(step);
        if (step.wants_variance || step.wants_shmem) {
            lend_folder(step);
        }
        // The first node speaks for the step. The others add only failures and profiles.
        const Status told =
            this_step.place.node_index == 0 || this_step.profile ? spool(step) : Status();
        this_step.profile.reset();
        return told;
    });
    log_quietly(begun);
    return {};
}

Status begin_task(Step& step) {
    summary.begin_task();
    if (!trouble.empty() && user_chose("variance") && number_of(step, S_TASK_ID) == 0) {
        tell_user(fmt::format("this step is not profiled on {}: {}", step.node, trouble));
    }
    return {};
}

Status end_task(Step& step) {
    int status = 0;
    spank_get_item(step.handle, S_TASK_EXIT_STATUS, &status);
    this_step.facts.wait_status = std::max(this_step.facts.wait_status, status);
    return {};
}

Status end_step(Step& step) {
    if (this_step.facts.state.empty()) {
        return {};
    }
    this_step.facts.end = now();
    // The folder's own file system may be full.
    const bool is_told = folder && folder->hand_over(this_step);
    if (!is_told && (this_step.place.node_index == 0 || this_step.facts.wait_status != 0)) {
        log_quietly(spool(step));
    }
    log_quietly(summary.end_step(step, this_step.facts.start));
    return {};
}

const Registration registration({.order = Order::records,
                                 .begin_step = begin_step,
                                 .begin_task = begin_task,
                                 .end_task = end_task,
                                 .end_step = end_step});

} // namespace
} // namespace fathom::spank
