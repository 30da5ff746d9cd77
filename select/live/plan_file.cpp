// The planner's dated account of its last pass.
#include "select/live/plan_file.hpp"

#include "common/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fathom::live {
namespace {

constexpr std::string_view signature = "fathom-plan";
constexpr int format_version = 1;
constexpr std::array<std::string_view, 3> intent_names{"start", "reserve", "wait"};

// Times in a plan lie within this of the epoch, so that sums of them cannot overflow.
constexpr std::int64_t latest_time = std::int64_t{1} << 40U;

std::string as_field(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    return text;
}

// Hands out the fields of one line, and remembers whether all were good.
class Fields {
public:
    explicit Fields(std::string_view line) : rest_(line) {}

    std::string text() {
        const auto [field, rest] = split_once(rest_, '\t');
        rest_ = rest;
        return std::string(field);
    }

    template <typename Number = std::int64_t>
    Number number() {
        const auto parsed = parse_number<Number>(text());
        good_ = good_ && parsed.has_value();
        return parsed.value_or(0);
    }

    Seconds seconds() {
        const std::int64_t count = number();
        good_ = good_ && count >= 0 && count < latest_time;
        return Seconds(count);
    }

    Intent intent() {
        const auto* name = std::ranges::find(intent_names, text());
        return name != intent_names.end() ? static_cast<Intent>(name - intent_names.begin())
                                          : Intent::wait;
    }

    [[nodiscard]] bool good() const { return good_; }

private:
    std::string_view rest_;
    bool good_ = true;
};

void read_line(Fields& fields, Plan& plan) {
    const std::string type = fields.text();
    if (type == "job") {
        PlannedJob& job = plan.jobs.emplace_back();
        job.id = fields.number<std::uint32_t>();
        job.user = fields.number<std::uint32_t>();
        job.rank = fields.number<std::uint32_t>();
        job.intent = fields.intent();
        if (const Seconds start = fields.seconds(); start > Seconds::zero()) {
            job.start = Timestamp(start);
        }
        job.runtime = fields.seconds();
        job.waits_for = fields.text();
    } else if (type == "resource") {
        plan.resources.push_back({fields.text(), fields.text(), fields.number(), fields.number(),
                                  fields.number(), fields.number<double>()});
    } else if (type == "planner") {
        plan.date = Timestamp(fields.seconds());
        plan.slurm_release = fields.text();
        plan.mode = fields.text();
        plan.policy = fields.text();
        plan.private_jobs = fields.number() != 0;
        plan.has_stopped = fields.number() != 0;
        plan.problem = fields.text();
    } else if (type == "pass") {
        plan.pending = fields.number();
        plan.eligible = fields.number();
        plan.running = fields.number();
        plan.locks_held = std::chrono::microseconds(fields.number());
        plan.decision_time = std::chrono::microseconds(fields.number());
    }
}

} // namespace

std::string format_plan(const Plan& plan) {
    fmt::memory_buffer text;
    const auto out = fmt::appender(text);
    fmt::format_to(out, "{} {}\n", signature, format_version);
    fmt::format_to(out, "planner\t{}\t{}\t{}\t{}\t{:d}\t{:d}\t{}\n",
                   plan.date.time_since_epoch().count(), plan.slurm_release, plan.mode, plan.policy,
                   plan.private_jobs, plan.has_stopped, as_field(plan.problem));
    fmt::format_to(out, "pass\t{}\t{}\t{}\t{}\t{}\n", plan.pending, plan.eligible, plan.running,
                   plan.locks_held.count(), plan.decision_time.count());
    for (const PlannedResource& resource : plan.resources) {
        fmt::format_to(out, "resource\t{}\t{}\t{}\t{}\t{}\t{:.6f}\n", as_field(resource.name),
                       as_field(resource.partition), resource.capacity, resource.free,
                       resource.wanted, resource.weight);
    }
    for (const PlannedJob& job : plan.jobs) {
        fmt::format_to(out, "job\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", job.id, job.user, job.rank,
                       intent_names.at(static_cast<std::size_t>(job.intent)),
                       job.start.value_or(Timestamp()).time_since_epoch().count(),
                       job.runtime.count(), as_field(job.waits_for));
    }
    return fmt::to_string(text);
}

Result<Plan> parse_plan(std::string_view text) {
    auto [header, rest] = split_once(text, '\n');
    const auto [name, version] = split_once(header, ' ');
    if (name != signature) {
        return fail("this is not a plan of Fathom's");
    }
    if (parse_number<int>(version) != format_version) {
        return fail("the plan is of a later Fathom; upgrade this host");
    }
    Plan plan;
    for (std::size_t number = 2; !rest.empty(); ++number) {
        const auto [line, after] = split_once(rest, '\n');
        rest = after;
        Fields fields(line);
        read_line(fields, plan);
        if (!fields.good()) {
            return fail("line {} of the plan is damaged", number);
        }
    }
    return plan;
}

} // namespace fathom::live
