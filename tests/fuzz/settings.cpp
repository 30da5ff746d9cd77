// What admins and users type: Slurm's configuration files, and the values of options.
#include "common/settings.hpp"

#include "common/escape.hpp"
#include "common/hostlist.hpp"
#include "common/text.hpp"
#include "gres/gres_conf.hpp"
#include "select/site/reading.hpp"
#include "spank/shmem/wishes.hpp"
#include "tests/fuzz/parser.hpp"
#include "tests/reports/samples.hpp"
#include "tools/sfathom/report/selection.hpp"
#include "tools/sfathom/report/times.hpp"

#include <algorithm>

namespace fathom::fuzz {
namespace {

// An Include, which a backslash can also piece together, must find nothing of this machine's.
bool may_leave_scratch(std::string_view conf) {
    const auto has = [text = lowercase(conf)](std::string_view part) {
        return text.find(part) != std::string::npos;
    };
    return has("/") && (has("include") || has("\\"));
}

void read_settings(std::string_view bytes) {
    if (may_leave_scratch(bytes)) {
        return;
    }
    if (const auto conf = read_conf(file_with("slurm.conf", bytes))) {
        const auto parsed = parse_settings(conf->value_of("SchedulerParameters"));
        require(parsed.problems.empty() || parsed.settings.mode == Mode::off,
                "a bad setting leaves stock scheduling");
        require(parsed.settings.store.is_absolute(), "the store's path is absolute");
        vfpga::configured_slots(*conf);
    }
}

Samples settings_samples() {
    std::string words = "bf_licenses";
    for (const Setting& setting : setting_table()) {
        words += fmt::format(",{}={}", setting.name, setting.default_value);
    }
    return {
        "SchedulerParameters=" + words + "\n",
        "ClusterName=c # remark\nschedulerparameters=\"fathom_mode=on,\\\nfathom_max_wait=1-2\"\n"
        "NodeName=DEFAULT Gres=vfpga:u250:2\nNodeName=n[01-03] Gres=gpu:1\nInclude %c.conf\n"};
}

void read_nodes(std::string_view bytes) {
    if (may_leave_scratch(bytes)) {
        return;
    }
    if (const auto machine = select::read_site({file_with("slurm.conf", bytes)})) {
        for (const select::Resource& resource : machine->resources) {
            require(resource.capacity >= 0, "no capacity is negative");
        }
        for (const select::Partition& partition : machine->partitions) {
            require(partition.nodes.empty() ||
                        std::ranges::max(partition.nodes) < machine->nodes.size(),
                    "a partition's nodes exist");
        }
    }
}

Samples nodes_samples() {
    return {
        "NodeName=DEFAULT Boards=1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000\n"
        "NodeName=r[1-2]n[08-10] MemSpecLimit=512 CoreSpecCount=1 Features=ib\n"
        "NodeName=g1,g2 CPUs=8 Gres=gpu:h100:4(S:0-1),bw:no_consume:1G State=DOWN\n"
        "NodeSet=fabric Feature=ib Nodes=g1\nPartitionName=DEFAULT Nodes=ALL\n"
        "PartitionName=mpi Nodes=fabric,g2\nLicenses=power:650,cad\n",
        "NodeName=n[1-2] CPUs=4 CpuSpecList=0-1 Weight=2 Features=a Gres=gpu:2,shard:8\n"
        "PartitionName=p Nodes=feature{a} PriorityTier=2 TRESBillingWeights=cpu=1,mem=.5G "
        "Default=YES\n"
        "PriorityWeightTRES=gres/gpu=9\nPriorityFlags=MAX_TRES\nPriorityMaxAge=7-0\n"
        "PreemptType=preempt/qos\nPreemptMode=requeue\nSchedulerParameters=bf_window=60,defer\n"};
}

void read_gres_conf(std::string_view bytes) {
    if (may_leave_scratch(bytes)) {
        return;
    }
    if (const auto declared = vfpga::DeclaredBoards::read(file_with("gres.conf", bytes))) {
        for (const vfpga::Board& board : declared->of("n1")) {
            require(board.slots() > 0 && board.slots() <= vfpga::most_slots, "a board has slots");
            vfpga::gres_conf_line("n1", board, "");
        }
    }
}

Samples gres_conf_samples() {
    return {"Name=gpu File=/dev/nvidia0\n"
            "NodeName=n[1-2] Name=vfpga Type=u200 File=/dev/a,/dev/a Cores=2-3 Flags=board:b,"
            "mode:turns,platform:x,pci:0000:d8:00.1,shell:s,interface:5d,memory:4G,device:1\n"
            "Name=vfpga File=/dev/dfl-port.[0-3] Flags=mode:regions,control:/dev/c\n"};
}

void read_values(std::string_view text) {
    parse_size(text);
    parse_switch(text);
    if (const auto duration = parse_duration(text)) {
        require(duration->count() >= 0, "no duration is negative");
    }
    std::ignore = expand_hostlist(text);
    std::ignore = report::parse_time(text, test::noon).map(report::format_time);
    std::ignore = report::parse_job_patterns(text);
    std::ignore = shmem::parse_contexts(text);
    std::ignore = shmem::parse_heap(text);
    vfpga::slots_in(text);
    std::ignore = select::read_site({.capacity = std::string(text)});
    std::ignore = select::read_site({.settings = {std::string(text)}});
    require(std::ranges::none_of(escape_terminal(text) + escape_html(text),
                                 [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }),
            "no control character gets past an escape");
}

Samples values_samples() {
    return {"1.5GiB",      "2-03:04:05",     "a[01-03,7]b[1-2],c",       "2026-01-05T08:30:15",
            "now-2days",   "1/5/25-6:00 pm", "8.batch,9_[1-3%2].0,10+1", "gpu:1,vfpga:u250:2",
            "cpu=8,mem=4G"};
}

const ParserRegistration settings({"settings", settings_samples, read_settings});
const ParserRegistration nodes({"nodes", nodes_samples, read_nodes});
const ParserRegistration gres_conf({"gres-conf", gres_conf_samples, read_gres_conf});
const ParserRegistration values({"values", values_samples, read_values});

} // namespace
} // namespace fathom::fuzz
