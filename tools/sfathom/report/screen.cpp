// One job on one screen: titles in the margin, and wrapped text beside them.
#include "tools/sfathom/report/screen.hpp"

#include "common/characters.hpp"
#include "common/escape.hpp"
#include "common/text.hpp"
#include "tools/sfathom/report/heat_lines.hpp"

#include <fmt/core.h>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace fathom::report {
namespace {

constexpr std::size_t margin = 10;

// How much is shown.
struct Room {
    std::size_t map_rows;
    std::size_t regions;
    std::size_t paragraphs; // of one topic
    std::size_t lines_per_paragraph;
    bool is_airy; // blank lines, and each region's evidence
};

constexpr Room rooms[] = {{16, 12, 8, 6, true}, {16, 6, 5, 4, true}, {8, 6, 4, 4, true},
                          {8, 4, 3, 3, true},   {8, 2, 2, 3, true},  {4, 3, 2, 3, false},
                          {4, 2, 1, 2, false},  {2, 1, 1, 2, false}};

constexpr std::string_view bold = "1";
constexpr std::string_view faint = "2";

std::string_view colour_of(std::string_view outcome) {
    if (outcome == "RUNNING" || outcome == "PENDING" || outcome == "SUSPENDED") {
        return "1;36";
    }
    return outcome == "COMPLETED" ? "1;32" : "1;31";
}

// The activity that lost most; computation, if none did.
const HeatMap* telling_map(const VarianceReport& report) {
    const Activity activity =
        report.regions.empty() ? Activity::computation : report.regions.front().activity;
    const auto found = std::ranges::find(report.heat_maps, activity, &HeatMap::activity);
    if (found == report.heat_maps.end()) {
        return report.heat_maps.empty() ? nullptr : report.heat_maps.data();
    }
    return &*found;
}

// The last line takes all that is left. A number stays on one line with its unit.
std::vector<std::string> wrapped(std::string_view text, std::size_t width, std::size_t most_lines) {
    std::vector<std::string> phrases;
    for (const auto word : split(text, " ")) {
        if (!phrases.empty() && parse_number<double>(phrases.back())) {
            phrases.back().append(" ").append(word);
        } else {
            phrases.emplace_back(word);
        }
    }
    std::vector<std::string> lines;
    for (const std::string& phrase : phrases) {
        if (!lines.empty() &&
            (lines.size() == most_lines || width_of(lines.back()) + width_of(phrase) < width)) {
            lines.back().append(" ").append(phrase);
        } else {
            lines.push_back(phrase);
        }
    }
    return lines;
}

class Drawing {
public:
    Drawing(const Story& story, const Screen& screen, const Room& room)
        : screen_(screen), room_(room) {
        const std::size_t title_room =
            screen.columns - std::min(screen.columns / 2, story.outcome.size() + 2);
        add_line(styled(bold, cut_to(escape_terminal(story.title), title_room, "…")) + "  " +
                 styled(colour_of(story.outcome), escape_terminal(story.outcome)));
        add_gap();
        for (const Topic& topic : story.opening) {
            add_topic(topic);
        }
        if (!story.steps.empty()) {
            add_variance(story.steps);
        }
        for (const Topic& topic : story.closing) {
            add_gap();
            add_topic(topic);
        }
        if (left_out_) {
            add_line(styled(faint, "There is more than fits here: --html FILE writes all of it."));
        }
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    [[nodiscard]] std::string styled(std::string_view style, const std::string& text) const {
        return screen_.has_colour && !text.empty() ? fmt::format("\033[{}m{}\033[0m", style, text)
                                                   : text;
    }

    void add_line(std::string_view line) {
        text_.append(line.substr(0, line.find_last_not_of(' ') + 1)) += '\n';
    }

    void add_gap() { text_ += room_.is_airy ? "\n" : ""; }

    // `mark` starts the first line, and the others are indented as far.
    void add_paragraph(std::string_view title, std::string_view text, std::string_view style = {},
                       std::string_view mark = {}) {
        const std::size_t indent = width_of(mark);
        const std::size_t width = screen_.columns - margin - indent;
        const auto lines = wrapped(escape_terminal(text), width, room_.lines_per_paragraph);
        for (const std::string& line : lines) {
            left_out_ = left_out_ || width_of(line) > width;
            const std::string shown = cut_to(line, width, "…");
            add_line(styled(bold, std::string(title)) + std::string(margin - title.size(), ' ') +
                     (&line == lines.data() ? std::string(mark) : std::string(indent, ' ')) +
                     (style.empty() ? shown : styled(style, shown)));
            title = "";
        }
    }

    // The first `most` items.
    template <typename Item>
    std::span<const Item> some_of(const std::vector<Item>& items, std::size_t most) {
        left_out_ = left_out_ || items.size() > most;
        return std::span(items).first(std::min(items.size(), most));
    }

    void add_topic(const Topic& topic) {
        std::string_view title = topic.title;
        auto command = topic.commands.begin();
        for (const std::string& paragraph : some_of(topic.paragraphs, room_.paragraphs)) {
            add_paragraph(std::exchange(title, ""), paragraph, {},
                          topic.paragraphs.size() > 1 ? "- " : "");
            if (command != topic.commands.end()) {
                add_line(std::string(margin + 2, ' ') + styled(bold, escape_terminal(*command++)));
            }
        }
    }

    void add_variance(const std::vector<const StepRecord*>& steps) {
        add_gap();
        for (const StepRecord* step : some_of(steps, room_.paragraphs)) {
            const VarianceReport& report = *step->variance;
            const bool is_first = step == steps.front();
            add_paragraph(is_first ? "Variance" : "",
                          step_title(*step) + ": " + verdict_of(report));
            if (!is_first || !is_profiled(*step)) {
                continue;
            }
            if (room_.is_airy) {
                add_paragraph("", coverage_of(report), faint);
            }
            if (const HeatMap* map = telling_map(report)) {
                add_map(*map, report.ranks);
            }
            add_regions(report);
            if (steps.size() > 1) {
                add_gap();
            }
        }
    }

    void add_map(const HeatMap& map, std::uint32_t ranks) {
        const std::size_t label = std::max(margin - 1, 2 * std::to_string(ranks).size() + 1);
        const std::size_t width = screen_.columns - label - 1;
        add_gap();
        add_line(styled(faint, fmt::format("{:>{}} {}: ", "rank", label, name_of(map.activity))) +
                 heat_legend(screen_.has_colour));
        for (const HeatLine& line :
             heat_lines(map, ranks, room_.map_rows, width, screen_.has_colour)) {
            add_line(styled(faint, fmt::format("{:>{}} ", line.ranks, label)) + line.cells);
        }
        const RealSeconds length = map.column_width * map.columns;
        add_line(styled(faint, fmt::format("{:{}} {:<{}}{:^{}}{:>{}}", "", label, "0", width / 3,
                                           format_span(length / 2), width - 2 * (width / 3),
                                           format_span(length), width / 3)));
    }

    void add_regions(const VarianceReport& report) {
        const auto shown = some_of(report.regions, room_.regions);
        std::vector<std::array<std::string, 4>> rows{{"Ranks", "Period", "Lost", "Cause"}};
        std::array<std::size_t, 3> widths{5, 6, 4};
        for (const SlowRegion& region : shown) {
            rows.push_back(
                {ranks_between(region.first_rank, region.last_rank), period_of(region),
                 cost_of(region.lost, report),
                 fmt::format("{} in {}", escape_terminal(region.cause), name_of(region.activity))});
            for (std::size_t index = 0; index < widths.size(); ++index) {
                widths[index] = std::max(widths[index], rows.back()[index].size());
            }
        }
        const auto line_of = [&](const std::array<std::string, 4>& row) {
            return cut_to(fmt::format("{:{}}  {:{}}  {:>{}}  {}", row[0], widths[0], row[1],
                                      widths[1], row[2], widths[2], row[3]),
                          screen_.columns - margin, "…");
        };
        if (!shown.empty()) {
            add_gap();
            add_line(styled(bold, fmt::format("{:{}}", "Slow", margin)) +
                     styled(faint, line_of(rows.front())));
        }
        for (std::size_t index = 0; index < shown.size(); ++index) {
            add_line(std::string(margin, ' ') + line_of(rows[index + 1]));
            if (room_.is_airy) {
                add_paragraph("", evidence_of(shown[index]), faint, "  ");
            }
        }
    }

    const Screen& screen_;
    const Room& room_;
    std::string text_;
    bool left_out_ = false;
};

} // namespace

Screen Screen::of_output() {
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) {
        return {};
    }
    Screen screen{.has_colour = std::getenv("NO_COLOR") == nullptr};
    if (size.ws_row > 0) {
        screen.columns = std::clamp<std::size_t>(size.ws_col, 70, 120);
        screen.lines = size.ws_row - 1; // the prompt needs one
    }
    return screen;
}

std::string draw_story(const Story& story, const Screen& screen) {
    std::string text;
    for (const Room& room : rooms) {
        text = Drawing(story, screen, room).text();
        if (std::cmp_less_equal(std::ranges::count(text, '\n'), screen.lines)) {
            break;
        }
    }
    return text;
}

} // namespace fathom::report
