#include "select/traces/trace.hpp"

#include "select/traces/formats.hpp"

namespace fathom::select {
namespace {

// Titles, shell prompts and sacct's warnings may stand above the header.
constexpr int longest_preamble = 50;

Status read_any_format(Lines& lines, TraceBuilder& builder) {
    SwfHeader swf_header;
    int preamble = 0;
    while (const auto line = lines.next()) {
        if (is_swf_record(*line)) {
            return read_swf(*line, swf_header, lines, builder);
        }
        if (const auto header = xdmod_header_for(*line)) {
            return read_xdmod(*header, *line, lines, builder);
        }
        const Header header(*line);
        if (header.names().size() > Header::most_columns) {
            return lines.blame(
                fmt::format("the line is past the limit of {} columns", Header::most_columns));
        }
        if (is_sacct_header(header)) {
            return read_sacct(header, lines, builder);
        }
        if (is_csv_header(header)) {
            return read_csv(header, lines, builder);
        }
        if (line->starts_with("------------ ")) {
            return lines.blame("these columns are padded and may be cut off: run sacct with -P");
        }
        if (!swf_header.take(*line) && ++preamble > longest_preamble) {
            break;
        }
    }
    if (!lines.status()) {
        return lines.status();
    }
    return lines.blame("so far this is neither SWF, nor a CSV file under the header "
                       "job,submit,runtime,limit,user,..., nor the output of sacct -P with its "
                       "header, nor a log for XDMoD");
}

} // namespace

Result<Trace> read_trace(const Path& path, Site site, std::optional<Timestamp> begin) {
    auto lines = Lines::open(path);
    if (!lines) {
        return failure_of(lines);
    }
    TraceBuilder builder(std::move(site), *lines, begin);
    const Status read = read_any_format(*lines, builder);
    if (!lines->status() || !read) {
        return failure_of(lines->status() ? read : lines->status());
    }
    auto trace = builder.finish();
    if (!trace) {
        return fail("{}: {}", path.native(), trace.error().message);
    }
    return trace;
}

void scale_arrivals(Trace& trace, double factor) {
    const Timestamp first = trace.workload.first_moment();
    const auto scaled = [&](Timestamp time) {
        return first + std::chrono::floor<Seconds>(RealSeconds(time - first) / factor);
    };
    for (PastJob& past : trace.workload.jobs) {
        past.job.eligible =
            past.job.eligible > first ? scaled(past.job.eligible) : past.job.eligible;
    }
    // Runtimes stay as they are, so no job may have less of its reservation left than it had.
    for (auto& [name, start, end, nodes] : trace.workload.site.reservations) {
        const Timestamp from = std::max(start, first);
        if (end > from) {
            end = std::max(scaled(end), scaled(from) + (end - from));
            start = scaled(from);
        }
    }
    trace.recorded_starts.clear();
}

} // namespace fathom::select
