// The plain CSV: job,submit,runtime,limit,user, then one column for each resource.
#include "select/traces/formats.hpp"

#include "select/job_kind.hpp"
#include "select/text/values.hpp"

#include <algorithm>

namespace fathom::select {
namespace {

struct CsvColumns {
    explicit CsvColumns(const Header& header)
        : job(header.find({"job", "jobid", "id"})), submit(header.find({"submit", "submittime"})),
          runtime(header.find({"runtime"})), limit(header.find({"limit", "timelimit", "walltime"})),
          user(header.find({"user"})), job_name(header.find({"name", "jobname"})),
          partition(header.find({"partition"})), account(header.find({"account"})),
          qos(header.find({"qos"})) {}

    [[nodiscard]] bool include(std::size_t column) const {
        const auto all = {job, submit, runtime, limit, user, job_name, partition, account, qos};
        return std::ranges::count(all, Column(column)) > 0;
    }

    Column job;
    Column submit;
    Column runtime;
    Column limit;
    Column user;
    Column job_name;
    Column partition;
    Column account;
    Column qos;
};

class CsvReader {
public:
    CsvReader(const Header& header, Lines& lines, TraceBuilder& builder)
        : header_(header), lines_(lines), builder_(builder), columns_(header) {}

    Status read() {
        if (Status found = find_columns(); !found) {
            return found;
        }
        QuotedRows rows(lines_, header_.separator());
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
            const bool other = name.empty() || columns_.include(column);
            const auto id = other ? std::nullopt : builder_.resource(name);
            if (id && std::ranges::count(resources_, *id, &ResourceColumn::id) > 0) {
                return lines_.blame(fmt::format("two columns are named {}", excerpt(name)));
            }
            if (id) {
                resources_.push_back({column, *id, name});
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
            problem_ = lines_.blame(
                fmt::format("column {} holds {}, but takes {}, with no thousands separator",
                            excerpt(header_.names()[*column]), excerpt(text), expected));
        }
        return parsed.value_or(typename decltype(parsed)::value_type{});
    }

    Status add() {
        const auto filled =
            static_cast<std::size_t>(std::find_if_not(fields_.rbegin(), fields_.rend(),
                                                      [](auto field) { return field.empty(); })
                                         .base() -
                                     fields_.begin());
        if (filled == 0 || header_.is_repeated_in(fields_)) {
            return {};
        }
        if (filled > header_.names().size()) {
            return lines_.blame(fmt::format("the header has {} columns, and this row has {}",
                                            header_.names().size(), filled));
        }
        Entry entry{.id = field_in(fields_, columns_.job),
                    .user = field_in(fields_, columns_.user),
                    .kind = kind_of(field_in(fields_, columns_.job_name)),
                    .partition = field_in(fields_, columns_.partition),
                    .account = field_in(fields_, columns_.account),
                    .qos = field_in(fields_, columns_.qos)};
        entry.submit = value(columns_.submit, "seconds or YYYY-MM-DDTHH:MM:SS",
                             [&](std::string_view text) { return calendar_.parse(text); });
        entry.runtime = value(columns_.runtime, "seconds or [D-]HH:MM:SS", parse_elapsed);
        if (!field_in(fields_, columns_.limit).empty()) {
            entry.limit = value(columns_.limit, "seconds or [D-]HH:MM:SS", parse_elapsed);
        }
        for (const ResourceColumn& resource : resources_) {
            const Amount amount = value(resource.column, "an amount", [&](std::string_view text) {
                const bool blank = text.empty() && resource.column < fields_.size();
                return blank ? 0 : parse_amount(resource.name, text);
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
    Calendar calendar_;
    Fields fields_;
    Status problem_; // the first value that could not be read
};

} // namespace

bool is_csv_header(const Header& header) {
    const CsvColumns columns(header);
    const auto required = {columns.job, columns.submit, columns.runtime, columns.limit};
    return std::ranges::count(required, Column()) <= 2;
}

Status read_csv(const Header& header, Lines& lines, TraceBuilder& builder) {
    return CsvReader(header, lines, builder).read();
}

} // namespace fathom::select
