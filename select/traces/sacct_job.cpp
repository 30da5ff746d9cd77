#include "select/traces/sacct_job.hpp"

#include "common/text.hpp"
#include "select/job_kind.hpp"

#include <algorithm>
#include <array>

namespace fathom::select {
namespace {

// What sacct prints where it has no value.
constexpr std::array<std::string_view, 6> blanks{"",    "Unknown", "None",
                                                 "N/A", "INVALID", "Partition_Limit"};

// Slurm counts these, but no job waits for them.
constexpr std::array<std::string_view, 7> tallies{"billing", "energy",  "vmem",  "pages",
                                                  "fs/disk", "gpuutil", "gpumem"};

bool is_blank(std::string_view text) {
    return std::ranges::any_of(blanks,
                               [&](auto blank) { return equal_ignoring_case(text, blank); });
}

} // namespace

SacctJobs::SacctJobs(const Header& header, TraceBuilder& builder)
    : header_(header), builder_(builder) {}

Status SacctJobs::check_columns() const {
    for (const auto& [present, name] :
         {std::pair(submit_ || eligible_, "Submit"),
          std::pair(elapsed_ || elapsed_raw_ || (start_ && end_), "Elapsed"),
          std::pair(limit_ || limit_raw_, "Timelimit"),
          std::pair(tres_ || cpus_ || nodes_, "AllocTRES")}) {
        if (!present) {
            return fail("the dump has no column {}. Make it with: sacct -aXP -S DATE -o JobID,User,"
                        "JobName,Partition,Submit,Eligible,Start,End,Elapsed,Timelimit,AllocTRES",
                        name);
        }
    }
    return {};
}

std::string_view SacctJobs::text(Column column) const {
    return field_in(*fields_, column);
}

void SacctJobs::complain(Column column, std::string_view expected) {
    if (problem_) {
        problem_ = fail("column {} holds {}, but takes {}", excerpt(header_.names()[*column]),
                        excerpt(text(column)), expected);
    }
}

std::optional<Timestamp> SacctJobs::time(Column column) {
    const auto parsed = calendar_.parse(text(column));
    if (!parsed && !is_blank(text(column))) {
        complain(column, "YYYY-MM-DDTHH:MM:SS or seconds: use sacct's own output, made without "
                         "SLURM_TIME_FORMAT");
    }
    return parsed;
}

std::optional<Seconds> SacctJobs::duration(Column raw, Seconds raw_unit, Column formatted) {
    const Column column = raw ? raw : formatted;
    if (raw) {
        if (const auto units = parse_number<std::uint32_t>(text(raw))) {
            return *units * raw_unit;
        }
    } else if (const auto parsed = parse_duration(text(formatted))) {
        return parsed;
    }
    if (equal_ignoring_case(text(column), "UNLIMITED")) {
        return no_limit;
    }
    if (!is_blank(text(column))) {
        complain(column, raw ? "a whole number" : "[D-]HH:MM:SS");
    }
    return std::nullopt;
}

Amount SacctJobs::count(Column column) {
    // ReqNodes may be a range.
    const auto amount = parse_amount("", split_once(text(column), '-').first);
    if (!amount && !is_blank(text(column))) {
        complain(column, "a number");
    }
    return amount.value_or(0);
}

void SacctJobs::read_tres(Entry& entry) {
    for (const std::string_view pair : split(text(tres_), ",")) {
        const auto [spelling, size] = split_once(pair, '=');
        const std::string name = resource_name(spelling);
        if (std::ranges::count(tallies, name) > 0) {
            continue;
        }
        const auto amount = parse_amount(name, size);
        if (!amount) {
            complain(tres_, "a list such as cpu=4,mem=8G,node=1");
            return;
        }
        entry.ask(builder_.resource(name), *amount);
        entry.nodes = name == "node" ? *amount : entry.nodes;
    }
}

void SacctJobs::read_plain_columns(Entry& entry) {
    const Amount cpus = count(cpus_);
    entry.nodes = count(nodes_);
    entry.ask(cpus_ ? builder_.resource("cpu") : std::nullopt, cpus);
    entry.ask(nodes_ ? builder_.resource("node") : std::nullopt, entry.nodes);

    // Before Slurm 21.08, "4000Mc" is for each CPU and "64Gn" for each node. "0?" is none.
    std::string_view memory = text(memory_);
    if (is_blank(memory) || memory.ends_with('?')) {
        return;
    }
    double times = 1;
    if (memory.ends_with('c') || memory.ends_with('n')) {
        times = std::max<double>(memory.ends_with('c') ? cpus : entry.nodes, 1);
        memory.remove_suffix(1);
    }
    const auto amount = parse_amount("mem", memory);
    if (!amount) {
        complain(memory_, "a size such as 8G");
    }
    entry.ask(builder_.resource("mem"),
              static_cast<Amount>(std::min<double>(times * amount.value_or(0), largest_amount)));
}

std::string_view SacctJobs::reason_to_skip(const Entry& entry) const {
    const std::string state = lowercase(text(state_));
    // Slurm 22.05 may give a job that was cancelled in the queue a start, equal to its end.
    const bool got_nothing = text(node_list_) == "None assigned" ||
                             (tres_ && text(tres_).empty()) ||
                             (state.starts_with("cancelled") && entry.runtime == Seconds(0));
    if (state == "pending" || got_nothing || (start_ && !entry.start)) {
        return "never ran";
    }
    if (state == "running" || state == "suspended" || (end_ && is_blank(text(end_)))) {
        return "still running";
    }
    return entry.runtime <= Seconds(0) ? "never ran, or ran for 0 s" : "";
}

Result<SacctJobs::Reading> SacctJobs::read(const Fields& fields) {
    fields_ = &fields;
    problem_ = {};
    if (text(id_).find('.') != std::string_view::npos) {
        return "step of a job";
    }
    Entry entry{.id = text(id_),
                .start = time(start_),
                .limit = duration(limit_raw_, std::chrono::minutes(1), limit_),
                .user = text(user_),
                .kind = kind_of(text(job_name_)),
                .partition = text(partition_)};
    const auto end = time(end_);
    const Seconds on_the_clock = entry.start && end ? *end - *entry.start : Seconds(0);
    entry.runtime = duration(elapsed_raw_, Seconds(1), elapsed_).value_or(on_the_clock);

    // The time that a job was held, or waited for another, is not the scheduler's doing.
    const auto arrival = std::max(time(submit_), time(eligible_));
    if (tres_) {
        read_tres(entry);
    } else {
        read_plain_columns(entry);
    }
    if (!problem_) {
        return failure_of(problem_);
    }
    if (const std::string_view reason = reason_to_skip(entry); !reason.empty()) {
        return reason;
    }
    if (!arrival) {
        return "submit time not recorded";
    }
    entry.submit = std::min(*arrival, entry.start.value_or(*arrival));
    return entry;
}

} // namespace fathom::select
