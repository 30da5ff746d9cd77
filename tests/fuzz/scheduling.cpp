// What replay and the planner read: traces, models, learned state, plans and the ledger.
#include "select/live/ledger.hpp"
#include "select/live/plan_file.hpp"
#include "select/mrsch/model.hpp"
#include "select/simulation/replay.hpp"
#include "select/simulation/figures.hpp"
#include "select/traces/trace.hpp"
#include "tests/fuzz/parser.hpp"

#include <zlib.h>

namespace fathom::fuzz {
namespace {

void replay_trace(std::string_view bytes, std::string_view capacity) {
    select::Machine machine;
    require(capacity.empty() || add_pools(machine, capacity), "the capacity is sound");
    const auto trace = read_trace(file_with("trace", bytes), std::move(machine));
    if (!trace) {
        return;
    }
    for (const char* name : {"easy", "plan"}) {
        const auto schedule = replay(trace->workload, *select::make_policy(name, {}).value());
        require(schedule.has_value(), "a trace that is accepted can be replayed");
        figures_of(trace->workload, *schedule);
    }
}

const ParserRegistration swf({
    "swf",
    [] {
        return Samples{"; UnixStartTime: 800000000\n; MaxProcs: 8\n; MaxMemory: 4096\n"
                       "1 0 3 90.5 4 -1 512 4 100 512 1 2 1 -1 1 1 -1 -1\n"
                       "2 7 0 30 8 -1 -1 -1 -1 -1 0 5 1 -1 1 1 1 20\n"};
    },
    [](std::string_view bytes) { replay_trace(bytes, ""); },
});

const ParserRegistration csv({
    "csv",
    [] {
        return Samples{"job,submit,runtime,limit,user,cpu,mem\n1,0,50,60,a,2,1G\n2,5,9,1:30,,8,0\n",
                       "\xef\xbb\xbfJobs of May\r\nJob;Submit;Runtime;Limit;CPU;Mem\r\n"
                       "\"a;b\";2024-05-01 09:59:45;1,5;2-00:00:00;8;4096\r\n"};
    },
    [](std::string_view bytes) { replay_trace(bytes, "cpu=8,mem=4G"); },
});

const ParserRegistration sacct({
    "sacct",
    [] {
        return Samples{fixture("traces/dumps/slurm-22.05.txt"),
                       "JobIDRaw|UID|Submit|ElapsedRaw|TimelimitRaw|NCPUS|ReqMem|NNodes\n"
                       "1|1000|1700000000|50|UNLIMITED|2|1Gc|1\n"};
    },
    [](std::string_view bytes) { replay_trace(bytes, "cpu=4,mem=8G"); },
});

// With the right checksum added, or the search would never get past it.
void read_model(std::string_view bytes) {
    const std::uint32_t sum =
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    const std::string file = std::string(bytes) + bytes_of(sum);
    if (const auto network = select::mrsch::decode_model(file)) {
        require(select::mrsch::decode_model(encode_model(*network)).has_value(),
                "a model is written so that it can be read");
    }
}

Samples model_samples() {
    const std::string model = fixture("mrsch/models/format-1.model");
    return {model.substr(0, model.size() - sizeof(std::uint32_t))};
}

void read_learned_state(std::string_view bytes) {
    const auto policy = select::make_policy("plan", {}).value();
    if (!policy->load(bytes)) {
        return;
    }
    const select::Job job{.limit = std::chrono::days(1), .user = 1000};
    policy->learn(job, Timestamp(), Timestamp(std::chrono::hours(1)));
    const Seconds runtime = policy->predict(job, {});
    require(runtime > Seconds() && runtime <= job.limit, "a prediction is within the limit");
    require(policy->load(policy->save()).has_value(), "a state is saved so that it can be loaded");
}

void read_plan_text(std::string_view bytes) {
    if (const auto plan = live::parse_plan(bytes)) {
        std::ignore = plan->is_current(now());
        require(live::parse_plan(format_plan(*plan)).has_value(),
                "a plan is written so that it can be read");
    }
}

void read_ledger_file(std::string_view bytes) {
    file_with(live::ledger_path(""), bytes);
    if (const auto ledger = live::read_ledger(scratch_folder())) {
        require(live::write_ledger(scratch_folder(), *ledger) &&
                    live::read_ledger(scratch_folder()) == *ledger,
                "a ledger is written as it was read");
    }
}

const ParserRegistration model({"model", model_samples, read_model});
const ParserRegistration learned({"learned-state",
                                  [] { return Samples{fixture("plan/fixtures/experience-1")}; },
                                  read_learned_state});
const ParserRegistration plan({"plan", [] { return Samples{fixture("live/fixtures/plan-1")}; },
                               read_plan_text});
const ParserRegistration ledger({"ledger",
                                 [] { return Samples{fixture("live/fixtures/fathom_priorities")}; },
                                 read_ledger_file});

} // namespace
} // namespace fathom::fuzz
