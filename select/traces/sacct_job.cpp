#include "select/traces/sacct_job.hpp"

#include "common/text.hpp"
#include "select/job_kind.hpp"

#include <algorithm>

namespace fathom::select {
namespace {

bool is_followed_by(Timestamp start, Seconds elapsed, const Moment& end) {
    return std::chrono::abs(end.not_before(start + elapsed) - start - elapsed) <= Seconds(2);
}

} // namespace

SacctJobs::SacctJobs(const Header& header, Calendar::Zone zone, TraceBuilder& builder)
    : header_(header), resources_(header, builder), calendar_(zone),
      takes_running_(builder.takes_running_jobs()) {}

Status SacctJobs::check_columns() const {
    for (const auto& [present, name] :
         {std::pair(submit_ || eligible_, "Submit"),
          std::pair(elapsed_ || elapsed_raw_ || (start_ && end_), "Elapsed"),
          std::pair(limit_ || limit_raw_, "Timelimit"),
          std::pair(resources_.has_columns(), "AllocTRES")}) {
        if (!present) {
            return fail(
                "the dump has no column {}. Make it with: sacct -aDXP -S DATE -o JobID,User,"
                "Account,QOS,Partition,Reservation,Submit,Eligible,Start,End,Elapsed,"
                "Timelimit,Constraints,AllocTRES,JobName",
                name);
        }
    }
    return {};
}

Status SacctJobs::check_times() const {
    constexpr std::size_t enough = 10;
    if (calendar_.has_numbers() && disagreeing_ >= std::max(enough, agreeing_)) {
        return fail("the times are numbers but not seconds, since Elapsed does not lead from Start "
                    "to End: run sacct without SLURM_TIME_FORMAT");
    }
    return calendar_.check();
}

std::string_view SacctJobs::text(Column column) const {
    return field_in(*fields_, column);
}

std::string_view SacctJobs::name(Column column) const {
    return text(column) == "(null)" ? "" : text(column);
}

void SacctJobs::complain(Column column, std::string_view expected) {
    if (problem_) {
        problem_ = header_.refuse(*fields_, column, expected);
    }
}

std::optional<Moment> SacctJobs::time(Column column) {
    if (is_sacct_blank(text(column))) {
        return std::nullopt;
    }
    const auto parsed = calendar_.parse(text(column));
    if (!parsed) {
        complain(column, "YYYY-MM-DDTHH:MM:SS or seconds: use sacct's own output, made without "
                         "SLURM_TIME_FORMAT");
    }
    return parsed;
}

std::optional<Seconds> SacctJobs::duration(Column raw, Seconds raw_unit, Column formatted) {
    const Column column = raw && !(formatted && text(raw).empty()) ? raw : formatted;
    if (is_sacct_blank(text(column))) {
        return std::nullopt;
    }
    if (column == raw) {
        if (const auto units = parse_number<std::uint32_t>(text(raw))) {
            return *units * raw_unit;
        }
    } else if (const auto parsed = parse_duration(text(formatted))) {
        return parsed;
    }
    if (!equal_ignoring_case(text(column), "UNLIMITED")) {
        complain(column, column == raw ? "a whole number" : "[D-]HH:MM:SS");
    }
    return no_limit;
}

// Returns whether the row tells when the job arrived. Where daylight saving ends, each time takes
// the meaning that keeps the row's times in order.
bool SacctJobs::read_times(Entry& entry) {
    const auto elapsed = duration(elapsed_raw_, Seconds(1), elapsed_);
    const auto submit = time(submit_);
    const auto eligible = time(eligible_);
    auto start = time(start_);
    const auto end = time(end_);
    if (start && end && elapsed > Seconds(0)) {
        const bool by_first = is_followed_by(start->first, *elapsed, *end);
        const bool by_second = is_followed_by(start->second, *elapsed, *end);
        if (by_first != by_second) {
            start->first = start->second = by_first ? start->first : start->second;
        }
        ++(by_first || by_second ? agreeing_ : disagreeing_);
    }
    if (const auto earliest = submit ? submit : eligible) {
        const bool could_be_second = !start || earliest->second <= start->second;
        entry.submit = could_be_second ? calendar_.next_in_order(*earliest) : earliest->first;
    }
    // The time that a job was held, or waited for another, is not the scheduler's doing.
    if (eligible) {
        entry.submit = std::max(entry.submit, eligible->not_before(entry.submit));
    }
    Seconds on_the_clock{};
    if (start) {
        const Timestamp began = start->not_before(entry.submit);
        entry.start = began;
        entry.submit = std::min(entry.submit, began);
        on_the_clock = end ? end->not_before(began) - began : Seconds(0);
    }
    entry.runtime = elapsed.value_or(on_the_clock);
    return submit || eligible;
}

std::string_view SacctJobs::reason_to_skip(Entry& entry, bool has_resources) const {
    const std::string state = lowercase(text(state_));
    // Slurm 22.05 may give a job that was cancelled in the queue a start, equal to its end.
    const bool got_nothing = (allocated_ && text(allocated_).empty()) || (start_ && !entry.start) ||
                             state.starts_with("cancelled");
    if (state == "pending" || text(node_list_) == "None assigned" ||
        (got_nothing && entry.runtime <= Seconds(0))) {
        return "never ran";
    }
    entry.is_running = state == "running" || state == "suspended" ||
                       (entry.start && end_ && is_sacct_blank(text(end_)));
    if (entry.is_running && !takes_running_) {
        return "still running";
    }
    if (entry.runtime <= Seconds(0)) {
        return "never ran, or ran for 0 s";
    }
    return has_resources ? "" : "resources not recorded";
}

Result<SacctJobs::Reading> SacctJobs::read(const Fields& fields) {
    fields_ = &fields;
    problem_ = {};
    // sacct shortens a long list of an array's tasks with dots.
    if (text(id_).find('.') != text(id_).find("...")) {
        return "step of a job";
    }
    Entry entry{.id = text(id_),
                .limit = duration(limit_raw_, std::chrono::minutes(1), limit_),
                .user = text(user_),
                .kind = kind_of(text(job_name_)),
                .partition = partition_ ? std::optional(name(partition_)) : std::nullopt,
                .account = name(account_),
                .qos = name(qos_),
                .reservation = name(reservation_),
                .constraint = name(constraints_)};
    const bool has_arrival = read_times(entry);
    const auto has_resources = problem_.and_then([&] { return resources_.read(fields, entry); });
    if (!has_resources) {
        return failure_of(has_resources);
    }
    if (const std::string_view reason = reason_to_skip(entry, *has_resources); !reason.empty()) {
        return reason;
    }
    if (!has_arrival) {
        return "submit time not recorded";
    }
    return entry;
}

} // namespace fathom::select
