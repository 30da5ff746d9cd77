// Turns the records of any format into a workload for one machine, and counts what it leaves out.
#pragma once

#include "select/simulation/replay.hpp"
#include "select/text/lines.hpp"
#include "select/traces/accounts.hpp"
#include "select/traces/trace.hpp"

#include <set>
#include <unordered_map>

namespace fathom::select {

// One job as its trace tells it.
struct Entry {
    std::string_view id;
    Timestamp submit;
    std::optional<Timestamp> start;
    Seconds runtime{};
    std::optional<Seconds> limit; // none: not recorded
    std::string_view user;        // empty: unknown, as for the partition
    std::uint64_t kind = 0;
    std::string_view partition;
    std::string_view account;
    std::string_view qos;
    Amount nodes = 0;
    Demand demand;

    // Sets the amount of a resource, if the machine has it.
    void ask(std::optional<ResourceId> resource, Amount amount);
};

class TraceBuilder {
public:
    TraceBuilder(Site site, const Lines& lines);

    [[nodiscard]] Site& site() { return site_; }

    // The machine's resource of this name, as resource_name() gives it. Notes that the trace
    // speaks of it.
    std::optional<ResourceId> resource(const std::string& name);

    Status add(Entry entry);

    // The reason must be a literal.
    void skip(std::string_view reason) { remark(trace_.skipped, reason); }

    Result<Trace> finish();

private:
    struct Kept {
        PastJob past;
        std::optional<Timestamp> start;
    };

    void remark(std::vector<Remark>& remarks, std::string_view what) const;
    void settle_nodes(Entry& entry, PastJob& past);
    Seconds settle_limit(Entry& entry);
    UserId user_named(std::string_view name);
    [[nodiscard]] Status check_resources() const;

    const Lines& lines_;
    Trace trace_;
    Site& site_ = trace_.workload.site;
    Accounts accounts_{site_};
    std::function<std::string_view(const PastJob&)> admission_; // made once the site is whole
    std::vector<Kept> kept_;
    std::set<std::string> mentioned_;
    std::unordered_map<std::string, UserId> users_;
    Seconds longest_limit_{1};
};

} // namespace fathom::select
