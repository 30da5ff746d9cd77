// The QOS of sacctmgr's dumps.
#include "select/site/conf.hpp"
#include "select/site/dumps.hpp"
#include "select/site/inventory.hpp"
#include "select/site/tres.hpp"
#include "select/text/lines.hpp"

#include <map>
#include <ranges>

namespace fathom::select {
namespace {

void read_qos_flags(Pairs& pairs, Qos& qos, Site& site) {
    for (const std::string_view flag : split(pairs.text({"Flags"}), ", ")) {
        const auto is = [&](std::string_view name) { return equal_ignoring_case(flag, name); };
        qos.no_reserve = qos.no_reserve || is("NoReserve");
        qos.overrides_partition = qos.overrides_partition || is("OverPartQOS");
        // Under DenyOnLimit a job is refused that would otherwise never start.
        if (!is("NoReserve") && !is("OverPartQOS") && !is("DenyOnLimit")) {
            leave_out(site, fmt::format("Flags={} of QOS", flag.substr(0, 40)));
        }
    }
}

void read_one_qos(Pairs& pairs, Qos& qos, Site& site) {
    pairs.read({"Priority"}, qos.priority);
    pairs.read({"UsageFactor"}, qos.usage_factor);
    qos.preempt_mode = preempt_mode_in(pairs, site);
    read_qos_flags(pairs, qos, site);
    for (const std::string_view name : split(pairs.text({"Preempt"}), ", ")) {
        if (const std::uint32_t prey = position_of(site.qos, lowercase(name)); prey != none) {
            qos.preempts.push_back(prey);
        } else {
            leave_out(site, fmt::format("the QOS {}, which no dump describes", excerpt(name)));
        }
    }
    qos.group = cap_in(pairs, "Grp", "", site);
    qos.each_account = cap_in(pairs, "Max", "PA", site);
    qos.each_user = cap_in(pairs, "Max", "PU", site);
    qos.each_job = cap_in(pairs, "Max", "", site);

    // Of a QOS, MaxJobs is another name of MaxJobsPU.
    inherit(qos.each_user, {.jobs = std::exchange(qos.each_job.jobs, std::nullopt)});
    name_unread(pairs, "QOS", site);
}

} // namespace

Status read_qos(const Dumps& dumps, Site& site) {
    std::map<std::string, Pairs> described;
    for (const ConfLine& record : std::views::reverse(dumps.qos)) {
        const auto name = record.find("Name");
        if (!name) {
            return fail("{}: the QOS has no name", record.place);
        }
        described[lowercase(*name)].add(pairs_of(record));
        if (described.size() > most_qos) {
            return fail("{}: past the limit of {} QOS", record.place, most_qos);
        }
    }
    for (const std::string& name : std::views::keys(described)) {
        site.qos.push_back({name});
    }
    for (Qos& qos : site.qos) {
        Pairs& pairs = described[qos.name];
        read_one_qos(pairs, qos, site);
        if (!pairs.status()) {
            return pairs.status();
        }
    }
    return {};
}

} // namespace fathom::select
