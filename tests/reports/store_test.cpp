// The store under questions, kills, damage and pruning, and in the format that was released.
#include "common/record/schema.hpp"
#include "common/store/prune.hpp"
#include "tests/reports/scratch_store.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/mutate.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

namespace fathom::test {

using namespace std::chrono_literals;

TEST_CASE("a window finds the jobs that cross it, however long they ran") {
    const ScratchStore site;
    JobFacts lengthy = sample_job(2, 1000, noon - 240h);
    lengthy.end = noon + 480h;
    site.merge({piece_of(sample_job(1, 1000, noon - 24h)), piece_of(lengthy),
                piece_of(sample_job(3, 1001)), piece_of(sample_job(4, 1000, noon + 24h))});
    Query query;
    query.from = noon - 1h;
    query.until = noon + 1h;
    CHECK(site.records(query).size() == 2);
    query.users = {1000};
    CHECK(site.records(query).at(0).facts.key.job_id == 2);
}

TEST_CASE("an array is found by its id, and each task by its own") {
    const ScratchStore site;
    std::vector<Piece> pieces;
    for (const std::uint32_t id : {5, 6, 25'000}) {
        pieces.push_back(piece_of(sample_job(id, 1000, noon + id * 1min)));
        pieces.back().facts->array_job_id = 5;
    }
    site.merge(pieces);
    CHECK(site.records_of(5).size() == 3);
    CHECK(site.records_of(25'000).size() == 1);
}

TEST_CASE("every record is there once after the merger is killed again and again") {
    constexpr std::uint32_t jobs = 60;
    const ScratchStore site;
    std::mt19937 random(2);
    for (std::uint32_t id = 1; id <= jobs; ++id) {
        const JobFacts job = sample_job(id, 1000 + id % 3);
        const JobFacts earlier =
            sample_job(id > 5 ? id - 5 : id + jobs - 5, 1000 + (id + jobs - 5) % 3);
        deliver(site.store,
                std::vector{piece_of(job), profile_piece(job, 0, 2), profile_piece(earlier, 1, 2)});
        const pid_t child = ::fork();
        if (child == 0) {
            site.merge_waiting(id % 2 == 0 ? noon : noon + 1h);
            ::_exit(0);
        }
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 12'000));
        ::kill(child, SIGKILL);
        ::waitpid(child, nullptr, 0);
    }
    site.merge_waiting(noon + 1h);
    REQUIRE(site.merger.sweep(noon + 1h));
    const auto records = site.records();
    CHECK(records.size() == jobs);
    CHECK(std::ranges::all_of(records, [&](JobRecord record) {
        return load_details(site.store, record, site.warn) &&
               record.steps.at(0).variance->ranks == 2 && !record.steps[0].variance->partial &&
               !record.steps[0].variance->regions.empty();
    }));
    CHECK(site.warnings.empty());
}

TEST_CASE("an append that was cut short is neither seen nor in the way") {
    const ScratchStore site;
    site.merge({piece_of(sample_job(1, 1000))});
    std::ofstream(site.store.ended() / "2026-03-02+0/1000", std::ios::app)
        << frame("torn record").substr(0, 20);
    CHECK(site.records().size() == 1);
    site.merge({piece_of(sample_job(2, 1000))});
    CHECK(site.records().size() == 2);
    CHECK(site.warnings.empty());
}

TEST_CASE("a damaged record is named and skipped, and a damaged index hides nothing") {
    const ScratchStore site;
    site.merge({piece_of(sample_job(1, 1000)), piece_of(sample_job(2, 1000)),
                piece_of(sample_job(3, 1000))});
    const Path shelf = site.store.ended() / "2026-03-02+0/1000";
    std::string bytes = *read_store_file(shelf);
    bytes[bytes.size() / 2] ^= 1;
    site.scratch.write(shelf, bytes);
    CHECK(site.records().size() == 2);
    CHECK_THAT(site.warnings.at(0), contains(shelf.native() + ": skipped a damaged record"));
    site.scratch.write(site.store.ids() / "0", "rubbish");
    CHECK(site.records_of(3).size() == 1);
}

TEST_CASE("a file that is rewritten without its damaged part is kept") {
    const ScratchStore site;
    site.scratch.write("open/1000.0", "rubbish");
    site.merge({piece_of(sample_job(1, 1000))}, noon);
    CHECK(site.records().size() == 1);
    const std::filesystem::directory_iterator kept(site.store.damaged());
    CHECK(read_store_file(kept->path()).value() == "rubbish");
}

TEST_CASE("one user's unreadable file holds up only that user, and only until it is mended") {
    const ScratchStore site;
    std::filesystem::create_directories(site.store.open() / "1000.0");
    site.merge({piece_of(sample_job(1, 1000)), piece_of(sample_job(2, 1001))});
    CHECK(site.records().at(0).facts.key.uid == 1001);
    std::filesystem::remove(site.store.open() / "1000.0");
    REQUIRE(site.merger.sweep(noon));
    site.merge_waiting(noon);
    CHECK(site.records().size() == 2);
}

TEST_CASE("no bytes crash the reader or pass for another record") {
    const ScratchStore site;
    const JobFacts job = sample_job(1, 1000);
    site.merge({piece_of(job), profile_piece(job, 0, 1)});
    const std::string record = encode(site.records().at(0));
    const std::string journal = journal_of(frame(record) + frame(record));
    std::mt19937_64 random(3);
    int refused = 0;
    int forged = 0;
    for (int round = 0; round < 3000; ++round) {
        refused += decode<JobRecord>(mutated(record, random)) ? 0 : 1;
        const auto read = [&](std::string_view body) {
            forged += journal.find(frame(body)) == std::string::npos ? 1 : 0;
            return true;
        };
        read_journal(mutated(journal, random), "journal", read, [](const std::string&) {});
    }
    CHECK(refused > 0);
    CHECK(forged == 0);
}

TEST_CASE("fields that a writer did not know keep their defaults") {
    const auto key = decode<RunKey>(encode(std::string("\x07")));
    CHECK(key == RunKey{.job_id = 7});
}

TEST_CASE("a real number is read so that it can be rounded to an integer") {
    const auto read = [](double number) { return decode<double>(encode(number)).value(); };
    CHECK(read(-0.25) == -0.25);
    CHECK(read(1e300) == 1e15);
    CHECK(read(std::nan("")) == 0);
}

TEST_CASE("pruning removes what ended before the time, and nothing else") {
    const ScratchStore site;
    const JobFacts old = sample_job(1, 1000, noon - 48h);
    JobFacts running = sample_job(4, 1000, noon - 48h);
    running.end.reset();
    site.merge({piece_of(old), profile_piece(old, 0, 1), piece_of(sample_job(2, 1000, noon - 1h)),
                piece_of(sample_job(3, 1000)), piece_of(running)},
               noon + 1h);
    CHECK(prune(site.store, noon, true, site.warn).value() == 2);
    CHECK(site.records().size() == 4);
    CHECK(prune(site.store, noon, false, site.warn).value() == 2);
    CHECK(site.records().size() == 2);
    CHECK(site.records_of(3).size() == 1);
    CHECK(std::filesystem::is_empty(site.store.details()));
    CHECK(prune(site.store, noon + 48h, false, site.warn).value() == 1);
    CHECK(site.files() == 2); // the running job and the lock
}

TEST_CASE("a store of format 1 opens, and its waiting pieces merge") {
    const ScratchStore site;
    std::filesystem::copy(Path(FATHOM_TESTS_DIR) / "reports/format-1", site.store.top(),
                          std::filesystem::copy_options::recursive);
    JobRecord record = site.records_of(1).at(0);
    REQUIRE(load_details(site.store, record, site.warn));
    CHECK(record.facts.work_folder == "/home/user1000/runs");
    CHECK(record.schedule->waits.at(0).reason == "license/power");
    CHECK(record.boards.at(0).energy_joules == 9000);
    CHECK(record.steps.at(1).shmem->network_operations == 400);
    CHECK(record.steps[1].variance->regions.at(0).call_site == "compute_forces (pair.cpp:120)");
    CHECK(record.steps[1].variance->heat_maps.at(1).cells.size() == 400);
    CHECK(site.records_of(20).at(0).facts.state == "RUNNING");
    site.merge_waiting(noon + 3h);
    CHECK(site.records_of(20).at(0).facts.state == "COMPLETED");
    CHECK(site.records_of(20).at(0).steps.at(0).variance->ranks == 1);
    CHECK(site.warnings.empty());
}

TEST_CASE("the index of a store of format 1 is closed to users, and gets an outline") {
    using std::filesystem::perms;
    const ScratchStore site;
    std::filesystem::copy(Path(FATHOM_TESTS_DIR) / "reports/format-1", site.store.top(),
                          std::filesystem::copy_options::recursive);
    const std::string index = *read_store_file(site.store.ids() / "0");
    REQUIRE(close_index(site.store));
    CHECK(std::filesystem::status(site.store.ids() / "0").permissions() == perms{0640});
    CHECK(read_store_file(site.store.ids() / "0").value() == index);
    CHECK_THAT(*read_store_file(site.store.ids() / "0.outline"), contains("2026-03-02+0"));
    CHECK(site.records_of(1).size() == 1);
}

} // namespace fathom::test
