// Bringing in what a second store holds.
#include "common/record/schema.hpp"
#include "common/store/recover.hpp"
#include "common/store/step_profiles.hpp"
#include "tests/reports/scratch_store.hpp"
#include "tests/support/catch.hpp"

namespace fathom::test {
namespace {

using namespace std::chrono_literals;

// With their details, and without the names, which tell who spoke first.
std::vector<std::string> encoded_records(const ScratchStore& site) {
    std::vector<std::string> all;
    for (JobRecord& record : site.records()) {
        must(load_details(site.store, record, site.warn));
        record.name.clear();
        // The sample of format 1 has the details of one job only, and marks no job as cut short.
        record.has_details = false;
        mark_cut_short(record);
        all.push_back(encode(record));
    }
    return all;
}

void recover_into(const ScratchStore& own, const ScratchStore& stray, Timestamp time) {
    REQUIRE(recover(stray.store, own.store, own.warn));
    own.merge_waiting(time);
}

} // namespace

TEST_CASE("a recovered store of format 1 gives the same records, however often it is done") {
    const ScratchStore stray;
    const ScratchStore own;
    std::filesystem::copy(Path(FATHOM_TESTS_DIR) / "reports/format-1", stray.store.top(),
                          std::filesystem::copy_options::recursive);
    recover_into(own, stray, noon + 3h);
    const auto once = encoded_records(own);
    recover_into(own, stray, noon + 3h);
    stray.merge_waiting(noon + 3h);
    CHECK(once.size() == 12);
    CHECK((once == encoded_records(stray)));
    CHECK((once == encoded_records(own)));
    CHECK(own.warnings.empty());
}

TEST_CASE("a run whose pieces are split between two stores in any way becomes one whole record") {
    const JobFacts job = sample_job(7, 1000);
    JobFacts running = job;
    running.end.reset();
    running.state = "RUNNING";
    const std::vector pieces{piece_of(running), piece_of(job), piece_of(job, sample_step(job, 0)),
                             profile_piece(job, 0, 2), profile_piece(job, 1, 2)};
    const ScratchStore whole;
    whole.merge(pieces, *job.end);
    const unsigned strayed = GENERATE(range(1U, 32U));
    const ScratchStore stray;
    const ScratchStore own;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        ((strayed >> index & 1) != 0 ? stray : own).merge({pieces[index]}, *job.end);
    }
    recover_into(own, stray, *job.end);
    CAPTURE(strayed);
    CHECK((encoded_records(own) == encoded_records(whole)));
}

} // namespace fathom::test
