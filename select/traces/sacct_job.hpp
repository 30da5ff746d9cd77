// What one row of `sacct -P` says of a job, whichever columns the site chose to print.
#pragma once

#include "select/text/table.hpp"
#include "select/text/values.hpp"
#include "select/traces/builder.hpp"

#include <variant>

namespace fathom::select {

class SacctJobs {
public:
    // A job, or why the row is none.
    using Reading = std::variant<Entry, std::string_view>;

    SacctJobs(const Header& header, TraceBuilder& builder);

    // Fails, naming what to add, if the columns do not suffice for a replay.
    [[nodiscard]] Status check_columns() const;

    Result<Reading> read(const Fields& fields);

    // Call it after the last row.
    [[nodiscard]] Status check_times() const { return calendar_.check(); }

private:
    [[nodiscard]] std::string_view text(Column column) const;
    void complain(Column column, std::string_view expected);
    std::optional<Timestamp> time(Column column);
    std::optional<Seconds> duration(Column raw, Seconds raw_unit, Column formatted);
    Amount count(Column column);
    [[nodiscard]] std::string_view reason_to_skip(const Entry& entry) const;
    void read_tres(Entry& entry);
    void read_plain_columns(Entry& entry);

    const Header& header_;
    TraceBuilder& builder_;
    Calendar calendar_;
    const Fields* fields_ = nullptr;
    Status problem_; // the first value of this row that could not be read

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
    Column node_list_ = header_.find({"nodelist"});
    Column tres_ = header_.find({"alloctres", "reqtres"});
    Column cpus_ = header_.find({"alloccpus", "ncpus", "reqcpus"});
    Column nodes_ = header_.find({"allocnodes", "nnodes", "reqnodes"});
    Column memory_ = header_.find({"reqmem"});
};

} // namespace fathom::select
