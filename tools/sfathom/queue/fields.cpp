// The fields of sfathom queue.
#include "tools/sfathom/queue/fields.hpp"

#include "common/account.hpp"
#include "common/text.hpp"
#include "tools/sfathom/queue/prospects.hpp"
#include "tools/sfathom/report/listing.hpp"

#include <algorithm>
#include <map>

namespace fathom::queue {
namespace {

using report::Placeholder;
using report::Value;
using Job = const live::PlannedJob&;
using Plan = const live::Plan&;

struct QueueField {
    std::string_view name;
    int width; // negative: aligned to the left
    std::string_view help;
    Value (*get)(Job, Plan);
};

Value time_to_come(std::optional<Timestamp> time) {
    return time ? Value(std::max(*time, now())) : Placeholder{"N/A"};
}

Value rank_or_nothing(std::uint32_t rank) {
    return rank > 0 ? Value(std::int64_t{rank}) : Value();
}

Value user_of(Job job, Plan /*plan*/) {
    static std::map<std::uint32_t, std::string> names;
    const auto [known, is_new] = names.try_emplace(job.user, job.caption.user);
    if (is_new && known->second.empty()) {
        const auto account = find_account(job.user);
        known->second = account ? account->name : std::to_string(job.user);
    }
    return known->second;
}

constexpr QueueField queue_fields[] = {
    {"JobID", -32, "As in squeue", [](Job job, Plan) { return Value(job.caption.label); }},
    {"JobName", -20, "As in squeue", [](Job job, Plan) { return Value(job.caption.name); }},
    {"User", -16, "As in squeue", user_of},
    {"Account", -16, "As in squeue", [](Job job, Plan) { return Value(job.caption.account); }},
    {"Partition", -20, "As in squeue", [](Job job, Plan) { return Value(job.caption.partition); }},
    {"QOS", -16, "As in squeue", [](Job job, Plan) { return Value(job.caption.qos); }},
    {"Rank", 8, "Its place among the eligible jobs, in Fathom's order",
     [](Job job, Plan) { return rank_or_nothing(job.rank); }},
    {"StockRank", 9, "Its place in the order of Slurm's own priorities",
     [](Job job, Plan) { return rank_or_nothing(job.stock_rank); }},
    {"Standing", -8, "Whether its account is over its share, or within it",
     [](Job job, Plan) {
         return job.share_used ? Value(std::string(is_over_share(job) ? "over" : "within"))
                               : Value();
     }},
    {"ShareUsed", 9, "What its account has used lately, in percent of its share",
     [](Job job, Plan) { return job.share_used ? Value(100 * *job.share_used) : Value(); }},
    {"Start", -32, "When it is expected to start",
     [](Job job, Plan) { return time_to_come(job.expectation.start); }},
    {"StartFrom", -32, "Where the likely range of its start begins",
     [](Job job, Plan) { return time_to_come(job.expectation.from); }},
    {"StartBy", -32, "Where that range ends",
     [](Job job, Plan) { return time_to_come(job.expectation.by); }},
    {"Overdue", -32, "From then on it goes first, among the jobs that the site ranks alike",
     [](Job job, Plan) { return job.overdue ? Value(*job.overdue) : Placeholder{"N/A"}; }},
    {"Runtime", 14, "How long it is expected to run",
     [](Job job, Plan) { return job.is_eligible() ? Value(job.runtime) : Value(); }},
    {"Why", -100, "What it waits for",
     [](Job job, Plan plan) { return Value(short_reason(job, plan)); }},
};

std::string chosen_fields(const cli::Arguments& arguments) {
    std::string list;
    for (const auto& [flag, value] : arguments.flags) {
        list += flag == "format" ? std::string(value) + "," : "";
    }
    if (!split(list, ", ").empty()) {
        return list;
    }
    if (arguments.has("json")) {
        return "all";
    }
    return arguments.has("long") ? "JobID,JobName,User,Account,Partition,Rank,StockRank,Standing,"
                                   "Start,StartFrom,StartBy,Overdue,Runtime,Why"
                                 : "JobID,JobName,User,Partition,Rank,Start,Runtime,Why";
}

} // namespace

Status print_pending(const cli::Arguments& arguments, const live::Plan& plan) {
    std::vector<const QueueField*> fields;
    std::vector<report::Column> columns;
    const std::string list = chosen_fields(arguments);
    for (const std::string_view item : split(list, ", ")) {
        const auto [name, typed_width] = split_once(item, '%');
        const auto width = parse_number<std::int16_t>(typed_width).value_or(0);
        const std::size_t before = fields.size();
        for (const QueueField& field : queue_fields) {
            if (equal_ignoring_case(name, field.name) || equal_ignoring_case(name, "all")) {
                fields.push_back(&field);
                columns.push_back({field.name, width != 0 ? width : field.width, width == 0});
            }
        }
        if (fields.size() == before || (name != item && width == 0)) {
            return fail("'{}' is no field such as Start or JobName%30; sfathom queue --helpformat "
                        "lists them",
                        item);
        }
    }
    std::vector<std::vector<Value>> rows;
    for (const live::PlannedJob& job : plan.jobs) {
        std::vector<Value>& row = rows.emplace_back();
        row.reserve(fields.size());
        for (const QueueField* field : fields) {
            row.push_back(field->get(job, plan));
        }
    }
    return report::print_rows(arguments, "jobs", columns, rows);
}

void print_fields() {
    for (const QueueField& field : queue_fields) {
        fmt::print("{:11}{}\n", field.name, field.help);
    }
}

} // namespace fathom::queue
