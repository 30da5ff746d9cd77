// One job as a self-contained HTML page. All text is written here, escaped; the script only draws
// the heat maps, from numbers.
#include "tools/sfathom/report/page.hpp"

#include "common/escape.hpp"
#include "tools/sfathom/report/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::report {
namespace {

// Fills in markup, escaping each value.
std::string html(std::string_view markup, const auto&... values) {
    return fmt::format(fmt::runtime(markup), escape_html(fmt::to_string(values))...);
}

std::string field_text(std::string_view name, const Row& row) {
    return text_of((*find_field(name))->get(row));
}

std::string topics_html(const std::vector<Topic>& topics) {
    std::string text;
    for (const Topic& topic : topics) {
        text += html("<dt>{}</dt><dd>", topic.title);
        for (std::size_t index = 0; index < topic.paragraphs.size(); ++index) {
            text += html("<p>{}</p>", topic.paragraphs[index]);
            text += topic.commands.empty() ? "" : html("<pre>{}</pre>", topic.commands[index]);
        }
        text += "</dd>\n";
    }
    return text.empty() ? "" : "<section><dl>\n" + text + "</dl></section>\n";
}

std::string tiles_html(const JobRecord& record) {
    const JobFacts& job = record.facts;
    const auto tile = [](std::string_view label, const std::string& figure) {
        return figure.empty() ? "" : html("<li><b>{}</b>{}</li>", figure, label);
    };
    const auto percent = [](const std::string& figure) {
        return figure.empty() ? "" : figure + "%";
    };
    const auto wait = record.from_controller ? wait_of(job) : std::nullopt;
    return "<ul class=tiles>" + tile("in the queue", wait ? format_span(*wait) : "") +
           tile("run time", format_span(elapsed(job.start, job.end, job.suspended))) +
           tile("lost to variance", percent(field_text("Variance", {record}))) +
           tile("main cause", field_text("VarCause", {record})) +
           tile("OpenSHMEM contexts", field_text("ShmemContexts", {record})) +
           tile("FPGA busy", percent(field_text("FpgaBusy", {record}))) + "</ul>\n";
}

std::string map_html(const HeatMap& map, std::uint32_t ranks) {
    const std::string shared =
        map.ranks_per_row > 1
            ? fmt::format("each row shows the slowest of {} ranks", map.ranks_per_row)
            : "";
    return html("<figure data-activity='{0}' data-ranks='{1}' data-ranks-per-row='{2}' "
                "data-columns='{3}' "
                "data-column-width='{4}' ",
                name_of(map.activity), ranks, map.ranks_per_row, map.columns,
                map.column_width.count()) +
           fmt::format("data-cells='{:02x}'>", fmt::join(map.cells, "")) +
           html("<figcaption><b>{0}</b><small>{1}</small><output></output></figcaption>"
                "<canvas role=img aria-label='Speed of {0} by rank and time'></canvas></figure>\n",
                name_of(map.activity), shared);
}

std::string regions_html(const VarianceReport& report) {
    std::string rows;
    for (const SlowRegion& region : report.regions) {
        rows += html("<tr tabindex=0 data-activity='{}' data-first='{}' data-last='{}' "
                     "data-begin='{}' data-end='{}'>",
                     name_of(region.activity), region.first_rank, region.last_rank,
                     region.begin.count(), region.end.count()) +
                html("<td>{}<td>{}<td>{}<td><b>{}</b> in {}<td class=prose>{}\n",
                     ranks_between(region.first_rank, region.last_rank), period_of(region),
                     cost_of(region.lost, report), region.cause, name_of(region.activity),
                     evidence_of(region));
    }
    return rows.empty()
               ? ""
               : "<h3>Slow regions <small>click one to zoom in</small></h3><div class=wide>"
                 "<table class=regions><tr><th>Ranks<th>Period<th>Lost<th>Cause<th>Evidence\n" +
                     rows + "</table></div>\n";
}

std::string nodes_html(const VarianceReport& report) {
    std::vector<NodeLoss> nodes = report.nodes;
    constexpr std::size_t most_nodes = 5;
    std::ranges::stable_sort(nodes, std::greater(), &NodeLoss::lost);
    if (nodes.size() < 2 || nodes.front().lost <= RealSeconds()) {
        return "";
    }
    std::string text =
        html("<h3>Time lost by node <small>{}</small></h3><table class=nodes>",
             nodes.size() > most_nodes ? fmt::format("the worst {} of {}", most_nodes, nodes.size())
                                       : "");
    for (const NodeLoss& node : std::span(nodes).first(std::min(nodes.size(), most_nodes))) {
        text += html("<tr><td>{}<td>{}<td><i style='width:{}%'></i>\n", node.node,
                     cost_of(node.lost, report), std::lround(100 * node.lost / nodes.front().lost));
    }
    return text + "</table>\n";
}

std::string step_html(const StepRecord& step, bool is_open) {
    const VarianceReport& report = *step.variance;
    std::string text = html("<details{}><summary><h2>{}</h2> {}</summary>\n",
                            is_open ? " open" : "", step_title(step), verdict_of(report));
    if (is_profiled(step)) {
        text += html("<p class=note>{}</p>\n", coverage_of(report));
    }
    if (!report.heat_maps.empty()) {
        text += "<div class=controls><span class=legend>full speed <i></i> a quarter of it</span>"
                "<small>Drag to zoom in, double-click to go back.</small>"
                "<button data-zoom=0.5 aria-label='Zoom in'>+</button>"
                "<button data-zoom=2 aria-label='Zoom out'>&minus;</button>"
                "<button data-zoom=1e9>Whole run</button></div>\n";
    }
    for (const HeatMap& map : report.heat_maps) {
        text += map_html(map, report.ranks);
    }
    return text + regions_html(report) + nodes_html(report) + "</details>\n";
}

std::string steps_html(const JobRecord& record) {
    constexpr std::string_view columns[] = {"JobID",   "JobName", "State",    "ExitCode", "Start",
                                            "Elapsed", "NTasks",  "NodeList", "Variance"};
    std::string text = fmt::format("<section><h2>Steps</h2><div class=wide><table><tr><th>{}\n",
                                   fmt::join(columns, "<th>"));
    for (const StepRecord& step : record.steps) {
        text += "<tr>";
        for (const std::string_view name : columns) {
            text += html("<td>{}", field_text(name, {record, &step}));
        }
    }
    return record.steps.empty() ? "" : text + "</table></div></section>\n";
}

} // namespace

std::string page_of(const JobRecord& record, const Story& story) {
    std::string page =
        html("<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
             "<meta name=viewport content='width=device-width'>\n"
             "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
             "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>{}</title>\n",
             story.title) +
        fmt::format("<style>{}</style>\n", page_style) +
        html("<main><header><h1>{0}</h1><span data-state='{1}'>{1}</span></header>\n", story.title,
             story.outcome) +
        tiles_html(record) + topics_html(story.opening) + topics_html(story.closing);
    for (const StepRecord* step : story.steps) {
        page += step_html(*step, step == story.steps.front());
    }
    return page + steps_html(record) +
           fmt::format("</main>\n<script>{}</script>\n</html>\n", page_script);
}

} // namespace fathom::report
