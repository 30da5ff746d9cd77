#include "tools/sfathom/replay/page.hpp"

#include "common/escape.hpp"
#include "tools/sfathom/replay/charts.hpp"

#include <fmt/core.h>

#include <cmath>

namespace fathom::cli {
namespace {

// The colours are Okabe and Ito's, which the colour-blind can tell apart.
constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --faint: #8884; }
body { font: 15px/1.4 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.5em; overflow-wrap: anywhere; } h2 { font-size: 1.1em; margin: 1.6em 0 .4em; }
p { margin: .2em 0; white-space: pre-wrap; } small { opacity: .7; }
.p0 { --ink: #888; } .p1 { --ink: #e69f00; } .p2 { --ink: #0072b2; }
.p3 { --ink: #009e73; } .p4 { --ink: #cc79a7; } .p5 { --ink: #d55e00; }
.p6 { --ink: #56b4e9; } .p7 { --ink: #f0e442; } .p8 { --ink: CanvasText; }
.legend { margin-top: 1.2em; }
.legend span { border-left: 1.2em solid var(--ink); padding-left: .4em; margin-right: 1.2em; }
.charts { display: flex; flex-wrap: wrap; gap: 0 2em; } .charts section { flex: 1 1 400px; }
svg { width: 100%; } svg text { font-size: 12px; fill: currentColor; } line { stroke: var(--faint); }
polyline { fill: none; stroke: var(--ink); stroke-width: 1.6; stroke-linejoin: round; }
section { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { text-align: left; padding: .25em 1em .25em 0; font-variant-numeric: tabular-nums; }
tr { border-bottom: 1px solid var(--faint); }
tr > :first-child { width: 13em; font-weight: normal; overflow-wrap: anywhere; }
td div { height: 6px; background: var(--ink); print-color-adjust: exact; }
</style>
)";

std::string table_row(const Measure& measure) {
    double full = measure.unit == Unit::percent ? 1 : 0;
    for (const double value : measure.values) {
        full = std::fmax(full, value);
    }
    std::string html = fmt::format("<tr><th>{}</th>", escape_html(measure.label));
    for (std::size_t outcome = 0; outcome < measure.values.size(); ++outcome) {
        html += fmt::format(
            R"(<td class="p{}">{} <small>{}</small><div style="width:{:.1f}%"></div></td>)",
            outcome % inks, value_text(measure, outcome), escape_html(ratio_text(measure, outcome)),
            full > 0 ? 100 * std::fmax(measure.values[outcome], 0) / full : 0);
    }
    return html + "</tr>\n";
}

std::string table(const Section& section, std::span<const Outcome> outcomes) {
    std::string html =
        fmt::format(R"(<section><h2>{}</h2><table style="min-width:{}em"><tr><td></td>)",
                    section.title, 14 + 9 * outcomes.size());
    for (const Outcome& outcome : outcomes) {
        html += fmt::format("<th>{}</th>", outcome.title);
    }
    html += "</tr>\n";
    for (const Measure& measure : section.measures) {
        html += table_row(measure);
    }
    return html + "</table></section>\n";
}

} // namespace

std::string replay_page(std::string_view name, std::span<const Passage> passages,
                        std::span<const Outcome> outcomes, std::span<const Section> sections) {
    std::string html(head);
    html += fmt::format("<title>Replay of {0}</title></head>\n<body><h1>Replay of {0}</h1>\n",
                        escape_html(name));
    for (const Passage& passage : passages) {
        html += passage.title.empty() ? "" : fmt::format("<h2>{}</h2>\n", passage.title);
        for (const std::string& line : passage.lines) {
            html += fmt::format("<p>{}</p>\n", escape_html(line));
        }
    }
    html += "<p class=\"legend\">";
    for (std::size_t outcome = 0; outcome < outcomes.size(); ++outcome) {
        html +=
            fmt::format(R"(<span class="p{}">{}</span> )", outcome % inks, outcomes[outcome].title);
    }
    html += "</p>\n<p><small>Ratios are to the first, the model of stock Slurm.</small></p>\n";
    html += fmt::format("<div class=\"charts\">{}{}</div>\n", wait_chart(outcomes),
                        queue_chart(outcomes));
    for (const Section& section : sections) {
        html += table(section, outcomes);
    }
    return html + "</body></html>\n";
}

} // namespace fathom::cli
