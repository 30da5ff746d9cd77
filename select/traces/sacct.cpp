// The rows of `sacct -P`. It escapes nothing, so a separator or a line break in a job's name,
// comment or constraint tears the row, and this puts it together again.
#include "select/traces/formats.hpp"

#include "select/traces/runs.hpp"
#include "select/traces/sacct_job.hpp"

#include <algorithm>

namespace fathom::select {
namespace {

class SacctReader {
public:
    SacctReader(const Header& header, Calendar::Zone zone, Lines& lines, TraceBuilder& builder)
        : header_(header), lines_(lines), builder_(builder), jobs_(header, zone, builder),
          width_(header.names().size()) {
        for (const std::string_view name : {"jobname", "constraints", "submitline", "comment",
                                            "admincomment", "systemcomment", "workdir", "extra"}) {
            if (const Column column = header.find({name})) {
                free_text_.push_back(*column);
            }
        }
        // With --delimiter=, the commas inside a list look like any other.
        if (const Column tres = header.find({"alloctres", "reqtres"});
            tres && header.separator() == ',') {
            free_text_.insert(free_text_.begin(), *tres);
        }
    }

    Status read(std::string_view first_row) {
        if (const Status checked = jobs_.check_columns(); !checked) {
            return lines_.blame(checked.error().message);
        }
        for (std::optional line = first_row; line; line = lines_.next()) {
            if (Status taken = take_line(*line); !taken) {
                return taken;
            }
        }
        drop_torn_row();
        return jobs_.check_times();
    }

private:
    // sacct quotes nothing, but a spreadsheet that saved its output does.
    void split(std::string_view line) {
        if (header_.separator() != '|' || line.starts_with('"')) {
            unquoted_ = line;
            if (split_quoted(unquoted_, header_.separator(), fields_)) {
                return;
            }
        }
        split_fields(line, header_.separator(), fields_);
    }

    void drop_torn_row() {
        if (!std::exchange(torn_, {}).empty()) {
            builder_.skip("not a whole row");
        }
    }

    Status take_line(std::string_view line) {
        split(line);
        if (std::ranges::all_of(fields_, &std::string_view::empty) ||
            header_.is_repeated_in(fields_)) {
            return {};
        }
        if (fields_.size() >= width_) {
            drop_torn_row();
            return take_row();
        }
        torn_.append(torn_.empty() ? "" : " ").append(line);
        split(torn_);
        if (fields_.size() >= width_) {
            Status taken = take_row();
            torn_.clear();
            return taken;
        }
        constexpr std::size_t longest_torn_row = 1 << 14;
        if (std::ranges::count(free_text_, fields_.size() - 1) == 0 ||
            torn_.size() > longest_torn_row) {
            drop_torn_row();
        }
        return {};
    }

    // The row, with as many further fields in each column as `extra` says.
    [[nodiscard]] std::vector<std::string> joined(const std::vector<std::size_t>& extra) const {
        std::vector<std::string> columns;
        auto field = fields_.begin();
        for (std::size_t count : extra) {
            std::string& column = columns.emplace_back(*field++);
            for (; count > 0; --count) {
                column.append(1, header_.separator()).append(*field++);
            }
        }
        return columns;
    }

    Status take_row() {
        if (fields_.size() == width_) {
            auto reading = jobs_.read(fields_);
            return reading ? keep(std::move(*reading)) : lines_.blame(reading.error().message);
        }
        // The surplus belongs to the column of free text that leaves all the others readable. The
        // command line, which may repeat that text, then holds half of it.
        const std::size_t surplus = fields_.size() - width_;
        for (const std::size_t repeated : {std::size_t{0}, surplus / 2}) {
            for (const std::size_t column : free_text_) {
                std::vector<std::size_t> extra(width_);
                extra[column] += surplus - repeated;
                extra[command_line_.value_or(column)] += repeated;
                const std::vector<std::string> mended = joined(extra);
                const Fields fields(mended.begin(), mended.end());
                if (auto reading = jobs_.read(fields)) {
                    return keep(std::move(*reading));
                }
            }
        }
        builder_.skip("more columns than the header");
        return {};
    }

    Status keep(SacctJobs::Reading reading) {
        if (const auto* reason = std::get_if<std::string_view>(&reading)) {
            builder_.skip(*reason);
            return {};
        }
        // Dumps of one month each, joined, both list a job that ran across their border.
        auto& entry = std::get<Entry>(reading);
        const Runs::Novelty novelty = runs_.add(entry.id, entry.start.value_or(entry.submit));
        if (novelty == Runs::Novelty::listed_before) {
            builder_.skip("listed before");
            return {};
        }
        if (novelty == Runs::Novelty::later_run) {
            builder_.adjust("another run of a requeued job, so replayed as a job of its own");
        }
        return builder_.add(std::move(entry));
    }

    const Header& header_;
    Lines& lines_;
    TraceBuilder& builder_;
    SacctJobs jobs_;
    std::size_t width_;
    std::vector<std::size_t> free_text_;
    Column command_line_ = header_.find({"submitline"});
    Fields fields_;
    std::string unquoted_;
    std::string torn_; // the start of a row that broke off inside free text
    Runs runs_;
};

} // namespace

bool is_sacct_header(const Header& header) {
    return header.names().size() > 1 && header.find({"jobid", "jobidraw"}) &&
           !header.find({"runtime"});
}

Status read_sacct(const Header& header, Lines& lines, TraceBuilder& builder) {
    return SacctReader(header, Calendar::Zone::local, lines, builder).read("");
}

// XDMoD's manual has sacct run with TZ=UTC.
Status read_xdmod(const Header& header, std::string_view first_row, Lines& lines,
                  TraceBuilder& builder) {
    return SacctReader(header, Calendar::Zone::utc, lines, builder).read(first_row);
}

} // namespace fathom::select
