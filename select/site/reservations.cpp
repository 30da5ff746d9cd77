// The reservations that scontrol shows.
#include "select/site/dumps.hpp"
#include "select/site/inventory.hpp"
#include "select/text/calendar.hpp"
#include "select/text/lines.hpp"

namespace fathom::select {
namespace {

constexpr std::size_t most_reservations = 10'000;

void name_reservation_flags(std::string_view flags, Site& site) {
    for (const std::string_view flag : split(flags, ",")) {
        if (std::ranges::none_of(
                std::array{"MAINT", "SPEC_NODES", "ALL_NODES", "PART_NODES", "STATIC", "ANY_NODES"},
                [&](const char* plain) { return equal_ignoring_case(flag, plain); })) {
            leave_out(site, fmt::format("Flags={} of reservations", flag.substr(0, 40)));
        }
    }
}

Status add_reservation(const ConfLine& record, Calendar& calendar, NodeGroups& groups, Site& site) {
    const std::string name(record.find("ReservationName").value_or(""));
    const auto start = calendar.parse(record.find("StartTime").value_or(""));
    const auto end = calendar.parse(record.find("EndTime").value_or(""));
    if (name.empty() || !start || !end || end->first < start->first) {
        return fail("a reservation takes a name, and a StartTime before an EndTime as "
                    "YYYY-MM-DDTHH:MM:SS: run scontrol without SLURM_TIME_FORMAT");
    }
    if (site.nodes.empty() || !record.find("Nodes") || record.find("CoreIDs")) {
        leave_out(site, fmt::format("the reservation {}, which is not of whole, simulated nodes",
                                    excerpt(name)));
        return {};
    }
    if (record.find("Licenses")) {
        leave_out(site, "Licenses of reservations");
    }
    name_reservation_flags(record.find("Flags").value_or(""), site);
    return groups.members_of(*record.find("Nodes")).map([&](std::vector<NodeIndex> nodes) {
        // Dumps of several days list the same one again.
        std::erase_if(site.reservations, [&](const AdvanceReservation& known) {
            return known.name == name && known.start == start->first;
        });
        site.reservations.push_back({name, start->first, end->second, std::move(nodes)});
    });
}

} // namespace

Status read_reservations(const Dumps& dumps, NodeGroups& groups, Site& site) {
    if (dumps.reservations.size() > most_reservations) {
        return fail("the dumps are past the limit of {} reservations", most_reservations);
    }
    Calendar calendar;
    for (const ConfLine& record : dumps.reservations) {
        if (const Status added = add_reservation(record, calendar, groups, site); !added) {
            return fail("{}: {}", record.place, added.error().message);
        }
    }
    return calendar.check();
}

} // namespace fathom::select
