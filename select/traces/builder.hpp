// Turns the records of any format into a workload for one site, and counts what it leaves out.
#pragma once

#include "select/simulation/replay.hpp"
#include "select/text/lines.hpp"
#include "select/traces/accounts.hpp"
#include "select/traces/constraints.hpp"
#include "select/traces/trace.hpp"

#include <set>
#include <unordered_map>

namespace fathom::select {

// One job as its trace tells it. An empty name is unknown.
struct Entry {
    std::string_view id;
    Timestamp submit;
    std::optional<Timestamp> start;
    Seconds runtime{};
    bool is_running = false;      // so its runtime is not all that it will be
    std::optional<Seconds> limit; // none: not recorded
    std::string_view user;
    std::uint64_t kind = 0;
    std::optional<std::string_view> partition; // none: the trace has no such column
    std::string_view account;
    std::string_view qos;
    std::string_view reservation;
    std::string_view constraint;
    std::int32_t nice = 0;
    Amount nodes = 0;
    Demand demand;

    // Sets the amount of a resource, if the machine has it.
    void ask(std::optional<ResourceId> resource, Amount amount);
};

class TraceBuilder {
public:
    TraceBuilder(Site site, const Lines& lines, std::optional<Timestamp> begin);

    [[nodiscard]] bool takes_running_jobs() const { return workload_.begin != Timestamp::min(); }

    // It may gain resources until the first job is added.
    [[nodiscard]] Site& site() { return site_; }

    // The machine's resource of this name, as resource_name() gives it. Notes that the trace
    // speaks of it.
    std::optional<ResourceId> resource(const std::string& name);

    Status add(Entry entry);

    // Each takes a literal.
    void skip(std::string_view reason) { remark(trace_.skipped, reason); }
    void adjust(std::string_view change) { remark(trace_.adjusted, change); }

    Result<Trace> finish();

private:
    using Positions = std::unordered_map<std::string, std::uint32_t>;

    void remark(std::vector<Remark>& remarks, std::string_view what) const;
    void begin_jobs();
    void settle_demand(Entry& entry, PastJob& past) const;
    void settle_partition(const Entry& entry, PastJob& past);
    void settle_reservation(const Entry& entry, PastJob& past);
    Status settle_constraint(const Entry& entry, PastJob& past);
    Status settle_accounts(const Entry& entry, PastJob& past);
    void settle_limit(const Entry& entry, PastJob& past);
    UserId user_named(std::string_view name);
    [[nodiscard]] Status check_resources() const;
    void sort_by_arrival();

    const Lines& lines_;
    Trace trace_;
    Workload& workload_ = trace_.workload;
    Site& site_ = workload_.site;
    Accounts accounts_{site_};
    Constraints constraints_{workload_};

    // Set by begin_jobs().
    std::function<std::string_view(const PastJob&)> admission_;
    Amounts capacities_;
    std::optional<ResourceId> cpu_;
    std::optional<ResourceId> node_;
    std::optional<ResourceId> gpu_part_;
    Positions partitions_; // the site's, then the others

    std::set<std::string> mentioned_;
    Positions users_;
    Seconds longest_limit_{1};
    std::vector<bool> lacks_limit_; // of each job
    bool has_starts_ = true;
};

} // namespace fathom::select
