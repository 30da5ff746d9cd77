// For each format of trace: how to know it by its first lines, and how to read the rest.
#pragma once

#include "select/text/lines.hpp"
#include "select/text/table.hpp"
#include "select/traces/builder.hpp"

namespace fathom::select {

// What the comments at the top of a file in the Standard Workload Format say of the machine.
struct SwfHeader {
    std::optional<Amount> processors;
    std::optional<Amount> nodes;

    // False unless the line is a comment.
    bool take(std::string_view line);
};

bool is_swf_record(std::string_view line);
Status read_swf(std::string_view first_record, const SwfHeader& header, Lines& lines,
                TraceBuilder& builder);

bool is_csv_header(const Header& header);
Status read_csv(const Header& header, Lines& lines, TraceBuilder& builder);

bool is_sacct_header(const Header& header);
Status read_sacct(const Header& header, Lines& lines, TraceBuilder& builder);

// None unless the row is one of a log for XDMoD.
std::optional<Header> xdmod_header_for(std::string_view first_row);
Status read_xdmod(const Header& header, std::string_view first_row, Lines& lines,
                  TraceBuilder& builder);

} // namespace fathom::select
