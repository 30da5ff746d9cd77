// Job records, the pieces that they are made of, and the files that hold them.
#include "common/record/merge.hpp"
#include "common/record/runs.hpp"
#include "common/record/schema.hpp"
#include "common/store/shelf.hpp"
#include "tests/fuzz/parser.hpp"
#include "tests/reports/samples.hpp"
#include "tools/sfathom/report/json.hpp"
#include "tools/sfathom/report/page.hpp"
#include "tools/sfathom/report/screen.hpp"

namespace fathom::fuzz {
namespace {

void ignore_warning(const std::string&) {}

void show_in_every_way(const JobRecord& record) {
    for (const report::Field& field : report::fields()) {
        report::text_of(field.get({record}));
        for (const StepRecord& step : record.steps) {
            report::text_of(field.get({record, &step}));
        }
    }
    const report::Story story = report::story_of(record, std::nullopt);
    require(report::draw_story(story, {}).find('\033') == std::string::npos,
            "no escape sequence reaches the terminal");
    report::page_of(record, story);
    report::json_of_record(record);
}

std::vector<Piece> sample_pieces() {
    const JobFacts job = test::sample_job(7, 1000);
    Piece board{.job = job.key, .time = test::noon, .board = FpgaUse{.board = "fpga0", .slots = 2}};
    return {test::piece_of(job), test::piece_of(job, test::sample_step(job, 0)),
            test::profile_piece(job, 0, 1), std::move(board)};
}

JobRecord merged(std::span<const Piece> pieces) {
    JobRecord record = new_run(pieces.front());
    for (const Piece& piece : pieces) {
        merge_piece(record, piece);
    }
    return record;
}

Samples record_samples() {
    JobRecord record = merged(sample_pieces());
    const std::string plain = encode(record);
    step_of(record, 0).variance = test::sample_report(2);
    step_of(record, 0).shmem = ShmemUse{};
    return {plain, encode(record)};
}

void read_record(std::string_view bytes) {
    if (const auto record = decode<JobRecord>(bytes)) {
        const std::string written = encode(*record);
        require(encode(decode<JobRecord>(written).value()) == written,
                "a record is read as it was written");
        show_in_every_way(*record);
    }
}

void read_pieces(std::string_view bytes) {
    const auto pieces = decode<std::vector<Piece>>(bytes);
    if (pieces && !pieces->empty()) {
        JobRecord record = merged(*pieces);
        is_settled(record, test::noon);
        close_run(record);
        std::ignore = Segment::of(record.facts).name();
        require(decode<JobRecord>(encode(record)).has_value(), "a merged record can be read again");
    }
}

// As a whole file, and as the body of a frame, since the search cannot guess a checksum.
void read_journal_file(std::string_view bytes) {
    for (const std::string& file : {std::string(bytes), journal_of(frame(bytes))}) {
        std::ignore = read_shelf(
            file_with("shelf", file), nullptr, [](JobRecord&&) {}, ignore_warning);
    }
}

Samples journal_samples() {
    const std::string journal = fixture("reports/format-1/ended/2026-03-02+0/1000");
    Samples samples{journal};
    const auto keep = [&](std::string_view body) {
        samples.emplace_back(body);
        return true;
    };
    read_journal(journal, "sample", keep, ignore_warning);
    return samples;
}

const ParserRegistration record({"record", record_samples, read_record});
const ParserRegistration pieces({"pieces", [] { return Samples{encode(sample_pieces())}; },
                                 read_pieces});
const ParserRegistration journal({"journal", journal_samples, read_journal_file});

} // namespace
} // namespace fathom::fuzz
