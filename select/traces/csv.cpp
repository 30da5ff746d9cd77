// The plain CSV: job,submit,runtime,limit,user, then one column for each resource.
#include "select/traces/formats.hpp"

#include "select/job_kind.hpp"
#include "select/site/inventory.hpp"
#include "select/text/calendar.hpp"
#include "select/text/values.hpp"

#include <algorithm>

namespace fathom::select {
namespace {

struct CsvColumns {
    const Header& header;

    Column job = header.find({"job", "jobid", "id"});
    Column submit = header.find({"submit", "submittime"});
    Column runtime = header.find({"runtime"});
    Column limit = header.find({"limit", "timelimit", "walltime", "wallclockreq"});
    Column user = header.find({"user"});
    Column job_name = header.find({"name", "jobname"});
    Column partition = header.find({"partition"});
    Column account = header.find({"account"});
    Column qos = header.find({"qos"});
    Column nice = header.find({"nice"});
    Column reservation = header.find({"reservation"});
    Column constraint = header.find({"constraint", "constraints"});
    Column start = header.find({"start", "starttime"});
    Column end = header.find({"end", "endtime"});

    [[nodiscard]] bool include(std::size_t column) const {
        const auto all = {job,     submit, runtime, limit,       user,       job_name, partition,
                          account, qos,    nice,    reservation, constraint, start,    end};
        return std::ranges::count(all, Column(column)) > 0;
    }
};

// Slurm's own bound.
std::optional<std::int32_t> parse_nice(std::string_view text) {
    const auto nice = text.empty() ? 0 : parse_rounded(text.substr(text.starts_with('+') ? 1 : 0));
    const bool is_valid = nice && std::abs(*nice) <= INT32_MAX - 2;
    return is_valid ? std::optional(static_cast<std::int32_t>(*nice)) : std::nullopt;
}

class CsvReader {
public:
    CsvReader(const Header& header, Lines& lines, TraceBuilder& builder)
        : header_(header), lines_(lines), builder_(builder), columns_{header} {}

    Status read() {
        if (Status found = find_columns(); !found) {
            return found;
        }
        QuotedRows rows(lines_, header_.separator(), row_);
        while (const auto line = lines_.next()) {
            if (line->starts_with("# ")) {
                continue;
            }
            if (Status added = rows.split(*line, fields_).and_then([&] { return add(); }); !added) {
                return added;
            }
        }
        return calendar_.check();
    }

private:
    struct ResourceColumn {
        std::size_t column;
        ResourceId id;
        std::string name;
    };

    Status find_columns() {
        for (const auto& [column, name] :
             {std::pair(columns_.job, "job"), std::pair(columns_.submit, "submit"),
              std::pair(columns_.runtime, "runtime"), std::pair(columns_.limit, "limit")}) {
            if (!column) {
                return lines_.blame(fmt::format("the header has no column '{}'", name));
            }
        }
        for (std::size_t column = 0; column < header_.names().size(); ++column) {
            const std::string name = resource_name(header_.names()[column]);
            if (name.empty() || columns_.include(column)) {
                continue;
            }
            const auto id = find_resource(builder_.site(), name);
            if (id && std::ranges::count(resources_, *id, &ResourceColumn::id) > 0) {
                return lines_.blame(fmt::format("two columns are named {}", excerpt(name)));
            }
            if (id) {
                builder_.resource(name);
                resources_.push_back({column, *id, name});
            } else {
                others_.push_back(column);
            }
        }
        return {};
    }

    // Where commas do not separate columns, 1.234 may mean a thousand times what it seems to.
    [[nodiscard]] bool is_ambiguous(std::string_view number) const {
        return header_.separator() == ';' && number.size() >= 5 && number.size() <= 7 &&
               number[number.size() - 4] == '.';
    }

    template <typename Parse>
    auto value(Column column, std::string_view expected, Parse parse) {
        const std::string_view text = field_in(fields_, column);
        const auto parsed = is_ambiguous(text) ? std::nullopt : parse(text);
        if (!parsed && problem_) {
            problem_ = lines_.blame(header_.refuse(fields_, column, expected).value().message +
                                    ", with no thousands separator");
        }
        return parsed.value_or(typename decltype(parsed)::value_type{});
    }

    // A column of text, such as a state or a folder, is no resource.
    void mention_others() {
        for (const std::size_t column : std::exchange(others_, {})) {
            const std::string name = resource_name(header_.names()[column]);
            const std::string_view text = field_in(fields_, column);
            if (text.empty() || parse_amount(name, text)) {
                builder_.resource(name);
            }
        }
    }

    void read_times(Entry& entry) {
        const Moment submit = value(columns_.submit, "seconds or YYYY-MM-DDTHH:MM:SS",
                                    [&](std::string_view text) { return calendar_.parse(text); });
        entry.submit = calendar_.next_in_order(submit);
        if (const auto start =
                columns_.start ? starts_.parse(field_in(fields_, columns_.start)) : std::nullopt) {
            entry.submit = entry.submit <= start->second ? entry.submit : submit.first;
            entry.start = start->not_before(entry.submit);
        }
        entry.runtime = value(columns_.runtime, "seconds or [D-]HH:MM:SS", parse_elapsed);
        if (!field_in(fields_, columns_.limit).empty()) {
            entry.limit = value(columns_.limit, "seconds or [D-]HH:MM:SS", parse_elapsed);
        }
    }

    Status add() {
        const std::size_t width = filled(fields_);
        if (width == 0 || header_.is_repeated_in(fields_)) {
            return {};
        }
        if (width > header_.names().size()) {
            return lines_.blame(fmt::format("the header has {} columns, and this row has {}",
                                            header_.names().size(), width));
        }
        mention_others();
        const auto text = [&](Column column) { return field_in(fields_, column); };
        Entry entry{.id = text(columns_.job),
                    .user = text(columns_.user),
                    .kind = kind_of(text(columns_.job_name)),
                    .partition =
                        columns_.partition ? std::optional(text(columns_.partition)) : std::nullopt,
                    .account = text(columns_.account),
                    .qos = text(columns_.qos),
                    .reservation = text(columns_.reservation),
                    .constraint = text(columns_.constraint),
                    .nice = value(columns_.nice, "a whole number", parse_nice)};
        read_times(entry);
        for (const ResourceColumn& resource : resources_) {
            const Amount amount = value(resource.column, "an amount", [&](std::string_view cell) {
                const bool blank = cell.empty() && resource.column < fields_.size();
                return blank ? 0 : parse_amount(resource.name, cell);
            });
            entry.ask(resource.id, amount);
            entry.nodes = resource.name == "node" ? amount : entry.nodes;
        }
        return problem_.and_then([&] { return builder_.add(std::move(entry)); });
    }

    const Header& header_;
    Lines& lines_;
    TraceBuilder& builder_;
    CsvColumns columns_;
    std::vector<ResourceColumn> resources_;
    std::vector<std::size_t> others_; // until the first row has shown what they hold
    Calendar calendar_;
    Calendar starts_;
    std::string row_;
    Fields fields_;
    Status problem_; // the first value that could not be read
};

} // namespace

bool is_csv_header(const Header& header) {
    const CsvColumns columns{header};
    const auto required = {columns.job, columns.submit, columns.runtime, columns.limit};
    return std::ranges::count(required, Column()) <= 2;
}

Status read_csv(const Header& header, Lines& lines, TraceBuilder& builder) {
    return CsvReader(header, lines, builder).read();
}

} // namespace fathom::select
