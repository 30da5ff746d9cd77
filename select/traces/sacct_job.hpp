// What one row of `sacct -P` says of a job, whichever columns the site chose to print.
#pragma once

#include "select/text/calendar.hpp"
#include "select/traces/sacct_resources.hpp"

#include <variant>

namespace fathom::select {

class SacctJobs {
public:
    // A job, or why the row is none.
    using Reading = std::variant<Entry, std::string_view>;

    SacctJobs(const Header& header, Calendar::Zone zone, TraceBuilder& builder);

    // Fails, naming what to add, if the columns do not suffice for a replay.
    [[nodiscard]] Status check_columns() const;

    Result<Reading> read(const Fields& fields);

    // Call it after the last row.
    [[nodiscard]] Status check_times() const;

private:
    [[nodiscard]] std::string_view text(Column column) const;
    [[nodiscard]] std::string_view name(Column column) const;
    void complain(Column column, std::string_view expected);
    std::optional<Moment> time(Column column);
    std::optional<Seconds> duration(Column raw, Seconds raw_unit, Column formatted);
    bool read_times(Entry& entry);
    [[nodiscard]] std::string_view reason_to_skip(Entry& entry, bool has_resources) const;

    const Header& header_;
    SacctResources resources_;
    Calendar calendar_;
    bool takes_running_;
    const Fields* fields_ = nullptr;
    Status problem_; // the first value of this row that could not be read

    // Of the jobs that ran, how many did so from Start to End, and how many did not.
    std::size_t agreeing_ = 0;
    std::size_t disagreeing_ = 0;

    Column id_ = header_.find({"jobid", "jobidraw"});
    Column submit_ = header_.find({"submit"});
    Column eligible_ = header_.find({"eligible"});
    Column start_ = header_.find({"start"});
    Column end_ = header_.find({"end"});
    Column elapsed_ = header_.find({"elapsed"});
    Column elapsed_raw_ = header_.find({"elapsedraw"});
    Column limit_ = header_.find({"timelimit"});
    Column limit_raw_ = header_.find({"timelimitraw"});
    Column state_ = header_.find({"state"});
    Column user_ = header_.find({"user", "uid"});
    Column job_name_ = header_.find({"jobname"});
    Column partition_ = header_.find({"partition"});
    Column account_ = header_.find({"account"});
    Column qos_ = header_.find({"qos"});
    Column reservation_ = header_.find({"reservation"});
    Column constraints_ = header_.find({"constraints"});
    Column node_list_ = header_.find({"nodelist"});
    Column allocated_ = header_.find({"alloctres"});
};

} // namespace fathom::select
