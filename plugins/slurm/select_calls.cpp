// Stands between slurmctld and the stock select plugin. No exception gets past this file.
#include "plugins/slurm/select_calls.hpp"

#include "common/error.hpp"
#include "plugins/slurm/controller.hpp"
#include "plugins/slurm/shutdown.hpp"

#include <atomic>
#include <optional>
#include <string_view>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

// A plugin's select_p_ function has the signature of Slurm's select_g_ one.
decltype(&select_g_node_init) stock_node_init;
decltype(&select_g_job_test) stock_job_test;
decltype(&select_g_job_fini) stock_job_fini;
decltype(&select_g_select_nodeinfo_set) stock_nodeinfo_set;

enum class Phase { standing_by, running, stopped };
std::atomic<Phase> phase;

template <typename Work>
bool guarded(Work work) noexcept {
    const Status status = without_exceptions([&] {
        work();
        return Status();
    });
    if (!status) {
        log_error(status.error().message);
    }
    return status.has_value();
}

void stop() noexcept {
    guarded(on_stopping);
    phase = Phase::stopped;
}

void start() {
    on_configured();
    if (phase != Phase::running) {
        call_at_shutdown(stop);
        phase = Phase::running;
    }
}

// Slurm frees a step right after it has told slurmdbd of its end, and marked it as completing.
void free_step(void* item) {
    if ((static_cast<step_record_t*>(item)->state & JOB_COMPLETING) != 0) {
        guarded([&] { on_step_end(*static_cast<SlurmStep*>(item)); });
    }
    free_step_record(item);
}

// Since 25.05 a select plugin hears nothing of steps, so the job gets a list of them that tells.
// That holds in mode off too, which keeps records, and those have the ends of steps from here.
void watch_steps(job_record_t& job) {
    xlist* steps = list_create(free_step);
    while (void* step = job.step_list != nullptr ? list_pop(job.step_list) : nullptr) {
        list_append(steps, step);
    }
    FREE_NULL_LIST(job.step_list);
    job.step_list = steps;
}

int node_init() {
    const int status = stock_node_init();
    guarded(start);
    return status;
}

JobTest::Purpose purpose_of(const job_record_t& job, std::uint16_t mode) {
    if (mode == SELECT_MODE_RUN_NOW) {
        return JobTest::Purpose::start;
    }
    return (job.bit_flags & BACKFILL_TEST) != 0 ? JobTest::Purpose::backfill
                                                : JobTest::Purpose::estimate;
}

// The last parameters differ between releases.
template <typename... Rest>
int job_test(job_record_t* job, bitstr_t* nodes, std::uint32_t min_nodes, std::uint32_t max_nodes,
             std::uint32_t wanted_nodes, std::uint16_t mode, struct xlist* preemptable,
             Rest... rest) {
    // When the new process of a reconfigure fails, the old one carries on and tells no plugin.
    if (phase == Phase::stopped && !is_stopping()) {
        guarded(start);
    }
    std::optional<int> status;
    // The stock plugin may write its own figure here, and Slurm resets it between calls too.
    const std::uint64_t memory = job->details->pn_min_memory;
    const auto stock = [&] {
        job->details->pn_min_memory = memory;
        status = stock_job_test(job, nodes, min_nodes, max_nodes, wanted_nodes, mode, preemptable,
                                rest...);
        return status == SLURM_SUCCESS;
    };
    const JobTest test{
        .job = job,
        .job_id = job->job_id,
        .nodes = nodes,
        .min_nodes = min_nodes,
        .purpose = purpose_of(*job, mode),
        .may_preempt = preemptable != nullptr && list_count(preemptable) > 0,
    };
    if (mode == SELECT_MODE_TEST_ONLY) {
        guarded([&] { on_possibility_test(test); });
    }
    bool granted = false;
    if (mode == SELECT_MODE_TEST_ONLY ||
        !guarded([&] { granted = on_job_test(test, std::ref(stock)); })) {
        granted = status ? status == SLURM_SUCCESS : stock();
    }
    if (granted) {
        return SLURM_SUCCESS;
    }
    if (status == SLURM_SUCCESS && mode == SELECT_MODE_RUN_NOW) {
        free_job_resources(&job->job_resrcs);
    }
    return status && status != SLURM_SUCCESS ? *status : ESLURM_NODES_BUSY;
}

int nodeinfo_set(job_record_t* job) {
    const int status = stock_nodeinfo_set(job);
    watch_steps(*job);
    guarded([&] { on_job_start(job); });
    return status;
}

int job_fini(job_record_t* job) {
    guarded([&] { on_job_end(job); });
    return stock_job_fini(job);
}

#if !FATHOM_SLURM_SINCE(25, 5)
int (*stock_jobinfo_set)(void*, select_jobdata_type, void*);

// Slurm sets the network of each new job just before it gives the job a priority. Only a client
// that will not wait sends no port for a later answer.
int jobinfo_set(void* jobinfo, select_jobdata_type type, void* value) {
    if (type == SELECT_JOBDATA_NETWORK) {
        const job_record* newest = find_job_record(get_next_job_id(true) - 1);
        if (newest != nullptr && newest->priority == 0 && newest->other_port != 0 &&
            newest->alloc_resp_port == 0) {
            guarded(on_immediate_request);
        }
    }
    return stock_jobinfo_set(jobinfo, type, value);
}
#endif

template <typename Function>
void* swap_in(Function ours, Function& stock, void* stock_function) {
    stock = reinterpret_cast<Function>(stock_function);
    return reinterpret_cast<void*>(ours);
}

} // namespace

std::vector<std::uint32_t> nodes_of(const JobTest& test) {
    std::vector<std::uint32_t> nodes;
    for_each_bit(test.nodes, [&](std::uint32_t node) { nodes.push_back(node); });
    return nodes;
}

void set_nodes(const JobTest& test, std::span<const std::uint32_t> nodes) {
    bit_clear_all(test.nodes);
    for (const std::uint32_t node : nodes) {
        bit_set(test.nodes, node);
    }
}

// The wrapper asks, for each function of the stock plugin, which one Slurm should call.
extern "C" [[gnu::visibility("default")]] void* fathom_intercept(const char* symbol,
                                                                 void* stock) noexcept {
    const std::string_view name = symbol;
    if (name == "select_p_node_init") {
        return swap_in(&node_init, stock_node_init, stock);
    }
    if (name == "select_p_job_test") {
        return swap_in<decltype(stock_job_test)>(&job_test, stock_job_test, stock);
    }
    if (name == "select_p_select_nodeinfo_set") {
        return swap_in(&nodeinfo_set, stock_nodeinfo_set, stock);
    }
    if (name == "select_p_job_fini") {
        return swap_in(&job_fini, stock_job_fini, stock);
    }
#if !FATHOM_SLURM_SINCE(25, 5)
    if (name == "select_p_select_jobinfo_set") {
        return swap_in(&jobinfo_set, stock_jobinfo_set, stock);
    }
#endif
    return stock;
}

} // namespace fathom::slurm
