// Prints a report in the form that the flags ask for. Jobs are turned into text as they are read,
// so a long listing takes little more memory than its output.
#include "tools/sfathom/report/listing.hpp"

#include "common/text.hpp"
#include "tools/sfathom/report/json.hpp"

#include <algorithm>
#include <cstdlib>

namespace fathom::report {
namespace {

using cli::Arguments;

struct Layout {
    std::vector<const Field*> fields;
    std::vector<Column> columns;

    [[nodiscard]] std::vector<Value> values_of(const Row& row) const {
        std::vector<Value> values;
        values.reserve(fields.size());
        for (const Field* field : fields) {
            values.push_back(field->get(row));
        }
        return values;
    }
};

// The columns fit their cells, and those of parts that no listed job used stay out of sight.
Layout usual_layout(bool of_many_users) {
    constexpr Column columns[] = {{"JobID", -24, true},
                                  {"JobName", -20, true},
                                  {"User", -12, true},
                                  {"State", -13, true},
                                  {"Wait", 12, true},
                                  {"Elapsed", 12, true},
                                  {"Variance", 8, true, true},
                                  {"VarCause", -16, true, true},
                                  {"VarRank", 7, true, true},
                                  {"VarNode", -16, true, true},
                                  {"ShmemContexts", 13, true, true},
                                  {"FpgaSlots", 9, true, true},
                                  {"FpgaBusy", 8, true, true}};
    Layout layout;
    for (const Column& column : columns) {
        if (of_many_users || column.name != "User") {
            layout.fields.push_back(*find_field(column.name));
            layout.columns.push_back(column);
        }
    }
    return layout;
}

Status add_fields(Layout& layout, std::string_view list) {
    for (const auto item : split(list, ", ")) {
        const auto [name, typed_width] = split_once(item, '%');
        const auto field = find_field(name);
        const auto width = parse_number<std::int16_t>(typed_width);
        const bool is_all = equal_ignoring_case(name, "all");
        if (!field && !is_all) {
            return failure_of(field);
        }
        if (name != item && !width) {
            return fail("'{}' needs a width after %, such as {}%30 or {}%-30", item, name, name);
        }
        for (const Field& added : is_all ? fields() : std::span(*field, 1)) {
            layout.fields.push_back(&added);
            layout.columns.push_back({added.name, width.value_or(0) != 0 ? *width : added.width});
        }
    }
    return {};
}

Result<Layout> parse_layout(const Arguments& arguments, bool of_many_users) {
    std::string list;
    for (const auto& [name, value] : arguments.flags) {
        list += name == "format" || name == "fields" ? std::string(value) + "," : "";
        list += name == "brief" ? "JobID,State,ExitCode," : "";
        list += name == "long" ? "all," : "";
    }
    if (const char* variable = std::getenv("SFATHOM_FORMAT"); list.empty()) {
        list = arguments.has("json") ? "all" : (variable != nullptr ? variable : "");
    }
    Layout layout;
    return add_fields(layout, list).map([&] {
        return layout.fields.empty() ? usual_layout(of_many_users) : layout;
    });
}

struct SortKey {
    const Field* field;
    bool descending;
};

Result<std::vector<SortKey>> parse_order(std::string_view list) {
    std::vector<SortKey> keys;
    for (const auto item : split(list, ", ")) {
        const auto field = find_field(item.substr(item.find_first_of("+-") == 0 ? 1 : 0));
        if (!field) {
            return failure_of(field);
        }
        keys.push_back({*field, item.starts_with('-')});
    }
    return keys;
}

struct ListedJob {
    std::uint32_t job_id;
    std::pair<Timestamp, std::uint32_t> age; // submit time and restarts
    std::pair<std::uint32_t, std::uint32_t> place_in_array;
    std::vector<Value> sort_values;
    std::string text;
};

// Job ids sort as numbers.
Value sort_value(const Field& field, const JobRecord& record) {
    const JobFacts& job = record.facts;
    if (field.name == "JobID" && job.array_job_id != 0) {
        return std::int64_t{job.array_job_id} << 32 | job.array_task_id;
    }
    return field.name.starts_with("JobID") ? std::int64_t{job.key.job_id} << 32
                                           : field.get({record});
}

void keep_latest_runs(std::vector<ListedJob>& jobs) {
    std::ranges::sort(jobs, [](const ListedJob& left, const ListedJob& right) {
        return std::tie(left.job_id, right.age) < std::tie(right.job_id, left.age);
    });
    const auto older = std::ranges::unique(jobs, {}, &ListedJob::job_id);
    jobs.erase(older.begin(), older.end());
}

// Where the keys leave it open, the order is sacct's.
void sort(std::vector<ListedJob>& jobs, std::span<const SortKey> keys) {
    std::ranges::sort(jobs, [&](const ListedJob& left, const ListedJob& right) {
        for (std::size_t index = 0; index < keys.size(); ++index) {
            if (left.sort_values[index] != right.sort_values[index]) {
                return (left.sort_values[index] < right.sort_values[index]) !=
                       keys[index].descending;
            }
        }
        return std::tie(left.age.first, left.place_in_array, left.job_id, left.age) <
               std::tie(right.age.first, right.place_in_array, right.job_id, right.age);
    });
}

} // namespace

Status print_jobs(const Arguments& arguments, const Store& store, const Selection& selection) {
    const auto layout = parse_layout(arguments, selection.query.users.size() != 1);
    const auto keys = parse_order(arguments.value("sort").value_or(""));
    if (!layout || !keys) {
        return layout ? failure_of(keys) : failure_of(layout);
    }
    const auto sheet = Sheet::create(arguments, layout->columns);
    if (!sheet) {
        return failure_of(sheet);
    }
    const bool as_json = arguments.has("json");
    const bool with_steps = !arguments.has("allocations");
    const bool truncates = arguments.has("truncate");
    const auto render = [&](const JobRecord& record) {
        std::string text;
        std::vector<std::string> json_steps;
        if (!as_json && (!with_steps || selection.shows(record.facts, std::nullopt))) {
            sheet->add_row(text, layout->values_of({record}));
        }
        for (const StepRecord& step : record.steps) {
            if (!with_steps || !selection.shows(record.facts, step.facts.step_id)) {
                continue;
            }
            if (const auto values = layout->values_of({record, &step}); as_json) {
                json_steps.push_back(json_object(layout->columns, values));
            } else {
                sheet->add_row(text, values);
            }
        }
        return as_json ? json_object(layout->columns, layout->values_of({record}), &json_steps)
                       : text;
    };

    std::vector<ListedJob> jobs;
    Status read = selection.read(store, [&](JobRecord&& record) {
        if (truncates) {
            truncate_to_window(record, selection.query);
        }
        const JobFacts& job = record.facts;
        jobs.push_back({job.key.job_id,
                        {job.submit, job.key.restarts},
                        {job.array_job_id, job.array_task_id},
                        {},
                        selection.is_on_nodes(job) ? render(record) : ""});
        for (const SortKey& key : *keys) {
            jobs.back().sort_values.push_back(sort_value(*key.field, record));
        }
    });
    if (!read) {
        return read;
    }
    if (!arguments.has("duplicates")) {
        keep_latest_runs(jobs);
    }
    std::erase_if(jobs, [](const ListedJob& job) { return job.text.empty(); });
    sort(jobs, *keys);
    std::vector<std::string> texts(jobs.size());
    std::ranges::transform(jobs, texts.begin(), [](ListedJob& job) { return std::move(job.text); });
    if (as_json) {
        print_json_list("jobs", texts);
    } else {
        sheet->print(texts);
    }
    return {};
}

Status print_rows(const Arguments& arguments, std::string_view name,
                  const std::vector<Column>& columns, std::span<const std::vector<Value>> rows) {
    return Sheet::create(arguments, columns).map([&](const Sheet& sheet) {
        std::vector<std::string> texts;
        for (const std::vector<Value>& row : rows) {
            if (arguments.has("json")) {
                texts.push_back(json_object(columns, row));
            } else {
                sheet.add_row(texts.emplace_back(), row);
            }
        }
        if (arguments.has("json")) {
            print_json_list(name, texts);
        } else {
            sheet.print(texts);
        }
    });
}

void truncate_to_window(JobRecord& record, const Query& window) {
    const auto clamp = [&](Timestamp time) { return std::clamp(time, window.from, window.until); };
    JobFacts& job = record.facts;
    job.end = clamp(job.end.value_or(now()));
    job.start = clamp(job.start.value_or(*job.end));
    for (StepRecord& step : record.steps) {
        step.facts.start = clamp(step.facts.start);
        step.facts.end = clamp(step.facts.end.value_or(now()));
    }
}

} // namespace fathom::report
