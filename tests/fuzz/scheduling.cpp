// What replay and the planner read: traces, models, learned state, plans, waits and the ledger.
#include "select/live/ledger.hpp"
#include "select/live/plan_file.hpp"
#include "select/live/waits.hpp"
#include "select/mrsch/model.hpp"
#include "select/simulation/figures.hpp"
#include "select/simulation/replay.hpp"
#include "select/traces/trace.hpp"
#include "tests/fuzz/parser.hpp"

#include <zlib.h>

namespace fathom::fuzz {
namespace {

void replay_on(std::string_view trace_bytes, const select::Site& site) {
    const auto trace = read_trace(file_with("trace", trace_bytes), site);
    if (!trace) {
        return;
    }
    const auto plan = select::make_policy("plan", {}).value();
    for (const auto& history :
         {simulation::replay_easy(trace->workload), simulation::replay(trace->workload, *plan)}) {
        require(history.has_value(), "a trace that is accepted can be replayed");
        figures_of(trace->workload, *history);
    }
}

void replay_trace(std::string_view bytes, const std::string& capacity) {
    replay_on(bytes, select::read_site({.capacity = capacity}).value());
}

select::SiteSources two_nodes() {
    return {.settings = {"NodeName=node1 CPUs=4 RealMemory=8192 Features=a,b Gres=gpu:2,shard:8",
                         "NodeName=node2 CPUs=4 RealMemory=8192 Features=b",
                         "PartitionName=main Nodes=ALL Default=YES", "Licenses=power:10",
                         "AccountingStorageEnforce=limits", "PriorityWeightFairshare=100",
                         "PriorityWeightQOS=100", "PreemptType=preempt/qos",
                         "PreemptMode=REQUEUE"}};
}

constexpr std::string_view site_jobs =
    "job,submit,runtime,limit,user,account,qos,nice,partition,reservation,constraint,cpu,gpu,"
    "shard\n"
    "1,0,50,60,user1,physics,scavenger,5,main,,a|b,2,1,\n2,5,9,90,user2,,urgent,,,,b&(a|c),3,,2\n"
    "3,9,9,90,user3,arts,,-1,other,course,[a*1&b*1],1,,\n";

const ParserRegistration jobs_of_site({
    "jobs-of-site",
    [] { return Samples{std::string(site_jobs)}; },
    [](std::string_view bytes) { replay_on(bytes, select::read_site(two_nodes()).value()); },
});

const ParserRegistration dumps({
    "dumps",
    [] {
        Samples samples;
        for (const char* name : {"sacctmgr-dump.cfg", "show-assoc-tree.txt", "show-qos.txt",
                                 "sshare.txt", "show-reservation.txt"}) {
            samples.push_back(fixture(Path("traces/dumps") / name));
        }
        return samples;
    },
    [](std::string_view bytes) {
        select::SiteSources sources = two_nodes();
        sources.dumps = {file_with("dump", bytes)};
        if (const auto site = select::read_site(sources)) {
            replay_on(site_jobs, *site);
        }
    },
});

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
                       "1|1000|1700000000|50|UNLIMITED|2|1Gc|1\n",
                       "7|7|c|p|q|a|g|5|u|6|2024-01-05T10:00:00|Unknown|2024-01-05T10:00:00|2024-"
                       "01-05T11:00:00|"
                       "01:00:00|0:0|COMPLETED|1|2|2|1Gn|cpu=2|cpu=2,mem=1G|1-00:00:00|n1|name\n"};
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

void read_waits_file(std::string_view bytes) {
    file_with(live::waits_path(""), bytes);
    if (auto saved = live::read_waits(scratch_folder())) {
        live::Waits waits;
        waits.resume(std::move(*saved), now());
        for (const live::Wait& wait : waits.save().pending) {
            waits.take(wait.id, 0, wait.submit, now());
        }
        require(live::write_waits(scratch_folder(), waits.save()) &&
                    live::read_waits(scratch_folder()),
                "waits are written so that they can be read");
    }
}

const ParserRegistration waits({"waits",
                                [] { return Samples{fixture("live/fixtures/fathom_waits")}; },
                                read_waits_file});
const ParserRegistration model({"model", model_samples, read_model});
const ParserRegistration learned({"learned-state",
                                  [] {
                                      return Samples{fixture("plan/fixtures/experience-1"),
                                                     fixture("live/fixtures/experience-2")};
                                  },
                                  read_learned_state});
const ParserRegistration plan({"plan", [] { return Samples{fixture("live/fixtures/plan-2")}; },
                               read_plan_text});
const ParserRegistration ledger({"ledger",
                                 [] {
                                     return Samples{fixture("live/fixtures/fathom_priorities"),
                                                    fixture("live/fixtures/ledger-2")};
                                 },
                                 read_ledger_file});

} // namespace
} // namespace fathom::fuzz
