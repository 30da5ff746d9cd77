#include "select/site/dumps.hpp"

#include "select/site/flat_dump.hpp"
#include "select/text/table.hpp"

#include <array>

namespace fathom::select {
namespace {

constexpr std::size_t most_pairs = 256;

void add_pair(ConfLine& record, std::string_view key, std::string_view value) {
    if (!value.empty() && value != "(null)" && record.pairs.size() < most_pairs) {
        record.pairs.emplace_back(dump_key(key), value);
    }
}

// A limit, or another key that a reader takes or should name.
bool is_setting(std::string_view key) {
    return std::ranges::any_of(
        std::array{"grp", "max", "min", "usage", "grace", "limit", "preempt", "priority", "flags",
                   "share", "fair", "raw", "def", "qos", "par"},
        [lower = lowercase(key)](const char* beginning) { return lower.starts_with(beginning); });
}

// Where the rows under this header belong. Null if it is no header.
std::vector<ConfLine>* records_under(const Header& header, Dumps& dumps) {
    if (header.find({"jobid", "jobidraw", "job"}) || header.names().size() > most_pairs) {
        return nullptr;
    }
    const bool has_settings = std::ranges::any_of(header.names(), is_setting);
    if (!header.find({"account"}) || !header.find({"user"})) {
        return header.find({"name"}) && has_settings ? &dumps.qos : nullptr;
    }
    if (header.find({"rawusage", "rawshares"})) {
        return &dumps.usage;
    }
    return has_settings || header.find({"cluster"}) ? &dumps.associations : nullptr;
}

class DumpReader {
public:
    DumpReader(const Path& path, Lines& lines, Dumps& dumps)
        : path_(path), lines_(lines), dumps_(dumps) {}

    Status read() {
        while (const auto line = lines_.next()) {
            if (Status taken = take_line(*line); !taken) {
                return taken;
            }
            if (records_ > Dumps::most_records) {
                return lines_.blame(
                    fmt::format("past the limit of {} records", Dumps::most_records));
            }
        }
        if (lines_.status() && !is_known_) {
            return fail(
                "{} is not the output of sacctmgr dump, sacctmgr -P show assoc, sacctmgr "
                "-P show qos, sshare -aP or scontrol show reservation, with header and rows",
                path_.native());
        }
        return lines_.status();
    }

private:
    ConfLine& add_record(std::vector<ConfLine>& records) {
        is_known_ = true;
        ++records_;
        return records.emplace_back(
            ConfLine{.place = fmt::format("{}:{}", path_.native(), lines_.number())});
    }

    Status take_line(std::string_view line) {
        const std::string_view text = trim(line);
        if (text.starts_with('#')) {
            return {};
        }
        if (text.starts_with("---------- ")) {
            return lines_.blame("these columns are padded and may be cut off: add -P");
        }
        is_known_ = is_known_ || text == "No reservations in the system";
        if (take_flat(text) || take_reservation(text)) {
            header_.reset();
            return {};
        }
        const Header header(line);
        if (std::vector<ConfLine>* records = records_under(header, dumps_)) {
            header_ = header;
            table_ = records;
            ancestors_.clear();
            return {};
        }
        return header_ ? take_row(line) : Status();
    }

    bool take_flat(std::string_view line) {
        const auto flat = flat_.take(line);
        if (flat && !flat->pairs.empty()) {
            ConfLine& record = add_record(flat->is_qos ? dumps_.qos : dumps_.associations);
            for (const auto& [key, value] : flat->pairs) {
                add_pair(record, key, value);
            }
        }
        return flat.has_value();
    }

    // scontrol gives each reservation several lines, or one with -o.
    bool take_reservation(std::string_view line) {
        const std::string_view key = split_once(line, '=').first;
        if (equal_ignoring_case(key, "ReservationName")) {
            add_record(dumps_.reservations);
            is_in_reservation_ = true;
        } else if (key == line || key.find_first_of("|,;\t ") != std::string_view::npos) {
            is_in_reservation_ = false;
        }
        // Not as in slurm.conf, a value may be empty.
        for (const std::string_view word : split(is_in_reservation_ ? line : "", " \t")) {
            const auto [name, value] = split_once(word, '=');
            add_pair(dumps_.reservations.back(), name, value);
        }
        return is_in_reservation_;
    }

    Status take_row(std::string_view line) {
        const std::size_t indent = indent_in(line);
        if (Status read = QuotedRows(lines_, header_->separator(), row_).split(line, fields_);
            !read) {
            return read;
        }
        // A shell's prompt may stand between two tables.
        if (fields_.size() == 1 || std::ranges::all_of(fields_, &std::string_view::empty)) {
            return {};
        }
        const std::vector<std::string>& names = header_->names();
        const std::size_t columns = filled(Fields(names.begin(), names.end()));
        if (filled(fields_) > columns ||
            (header_->separator() == '|' && fields_.size() < columns)) {
            return lines_.blame(fmt::format("the header has {} columns, and this row has {}",
                                            columns, fields_.size()));
        }
        ConfLine& record = add_record(*table_);
        for (std::size_t column = 0; column < filled(fields_); ++column) {
            add_pair(record, names[column], fields_[column]);
        }
        place_in_tree(record, indent);
        return {};
    }

    std::size_t indent_in(std::string_view line) {
        const std::size_t column = header_->find({"account"}).value_or(0);
        for (std::size_t passed = 0; passed < column; ++passed) {
            line = split_once(line, header_->separator()).second;
        }
        return std::min(line.find_first_not_of(" \""), line.size()) -
               (line.starts_with('"') ? 1 : 0);
    }

    // sshare and sacctmgr's option `tree` indent each account below its parent.
    void place_in_tree(ConfLine& record, std::size_t indent) {
        const auto account = record.find("Account");
        if (!account || record.find("User")) {
            return;
        }
        const std::string name(*account);
        while (!ancestors_.empty() && ancestors_.back().first >= indent) {
            ancestors_.pop_back();
        }
        if (!ancestors_.empty()) {
            record.pairs.emplace_back("ParentName", ancestors_.back().second);
        }
        ancestors_.emplace_back(indent, name);
    }

    const Path& path_;
    Lines& lines_;
    Dumps& dumps_;
    bool is_known_ = false;
    std::size_t records_ = 0;

    FlatDump flat_;
    bool is_in_reservation_ = false;

    std::optional<Header> header_;
    std::vector<ConfLine>* table_ = nullptr;
    std::vector<std::pair<std::size_t, std::string>> ancestors_; // with the indent of each
    std::string row_;
    Fields fields_;
};

} // namespace

std::string dump_key(std::string_view spelling) {
    std::string key(spelling);
    std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    for (const auto& [ending, usual] : {std::pair<std::string_view, const char*>("peruser", "PU"),
                                        {"peraccount", "PA"},
                                        {"perjob", ""}}) {
        if (lowercase(key).ends_with(ending)) {
            key.replace(key.size() - ending.size(), ending.size(), usual);
        }
    }
    return key;
}

Status add_dump(const Path& path, Dumps& dumps) {
    return Lines::open(path).and_then(
        [&](Lines lines) { return DumpReader(path, lines, dumps).read(); });
}

Pairs pairs_of(const ConfLine& record) {
    Pairs pairs;
    for (const auto& [key, value] : record.pairs) {
        if (is_setting(key)) {
            pairs.add({key, value, record.place});
        }
    }
    return pairs;
}

} // namespace fathom::select
