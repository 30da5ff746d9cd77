// reports-fill STORE showcase | history DAYS | wide DAYS | array TASKS | crowd NODES | sweep STEPS
//                    | forecasts JOBS
// Fills a store with made-up jobs.
#include "common/record/merge.hpp"
#include "common/record/runs.hpp"
#include "common/store/shelf.hpp"
#include "common/text.hpp"
#include "tests/reports/samples.hpp"

#include <latch>
#include <map>
#include <random>
#include <thread>

namespace fathom::test {
namespace {

using namespace std::chrono_literals;

void merge_all(const Store& store, Timestamp time) {
    Merger merger =
        sample_merger(store, [](const std::string& message) { throw std::runtime_error(message); });
    merger.analyse = [](StepRecord& step, const StepOnNode& place,
                        std::span<const NodeProfile> nodes) {
        step.variance = sample_report(place.node_count > 1 ? 16384 : place.task_count);
        step.shmem = nodes.front().shmem;
    };
    while (merger.merge_incoming(time).value()) {
    }
}

// Jobs 1 and 2 have all four sections, at 2 and 16,384 ranks. From 10 on, names are hostile.
void fill_showcase(const Store& store) {
    std::vector<Piece> pieces;
    const auto add_profiled = [&](const JobFacts& job, std::uint32_t ranks) -> NodeProfile& {
        pieces.push_back(piece_of(job, sample_step(job, batch_step)));
        pieces.push_back(profile_piece(job, 0, 1));
        pieces.back().node_step->place.task_count = ranks;
        return *pieces.back().node_step->profile;
    };
    for (const std::uint32_t id : {1, 2}) {
        JobFacts job = sample_job(id, 1000, noon + Seconds(id));
        job.submit -= 13min;
        job.eligible = job.submit;
        job.cpu_count = id == 1 ? 2 : 16384;
        job.node_count = id == 1 ? 2 : 128;
        job.node_list = fmt::format("node[1-{}]", job.node_count);
        pieces.push_back(piece_of(job));
        pieces.back().schedule = {
            "on", "plan", {{"license/power", 11min}, {"Priority", 3min}}, 9min};
        add_profiled(job, job.cpu_count).shmem = {"Open MPI 4.1.4", job.cpu_count, 4,   4,
                                                  "heap",           1 << 28,       600, 400};
        pieces.push_back({.job = job.key,
                          .time = *job.start,
                          .board = FpgaUse{"node1", "board0", "turns", 2, 4, 600s, 240s, 30s, 12s,
                                           1 << 30, 1ULL << 32, 1, 9000}});
    }
    for (const std::uint32_t id : {3, 4}) {
        JobFacts job = sample_job(id, 1001, noon + Seconds(id));
        job.state = id == 3 ? "TIMEOUT" : job.state;
        pieces.push_back(piece_of(job));
        add_profiled(job, 2);
    }
    std::uint32_t id = 10;
    for (const char* name : {"a|b", "two\nlines", "say \"hi\", 'you'", "\033[31mred\a\xc2\x9b\xff",
                             "</title></script><script>document.body.innerHTML='owned'</script>",
                             "=HYPERLINK(1)", "données 数据"}) {
        JobFacts job = sample_job(id, 1002, noon + Seconds(id));
        ++id;
        job.name = name;
        job.account = name;
        pieces.push_back(piece_of(job));
        StepFacts step = sample_step(job, 0);
        step.name = name;
        pieces.push_back(piece_of(job, step));
    }
    JobFacts running = sample_job(20, 1000, noon + 1h);
    running.end.reset();
    running.state = "RUNNING";
    pieces.push_back(piece_of(running));
    deliver(store, pieces);
    merge_all(store, noon + 2h);
    // The end of the running job is left waiting.
    const JobFacts ended = sample_job(20, 1000, running.submit);
    deliver(store, std::vector{piece_of(ended), profile_piece(ended, 0, 1)});
}

// 10,000 jobs a day from 200 users. Each has two steps, and every fifth is profiled.
void fill_history(const Store& store, std::uint32_t days) {
    VarianceReport report = sample_report(8);
    report.regions.clear();
    report.heat_maps.clear();
    for (std::uint32_t day = 0; day < days; ++day) {
        std::map<std::uint32_t, std::vector<JobRecord>> by_user;
        for (std::uint32_t index = 0; index < 10'000; ++index) {
            const JobFacts job = sample_job(day * 10'000 + index + 1, 1000 + index % 200,
                                            noon - 12h + day * 24h + index * 8s);
            JobRecord record = new_run(piece_of(job));
            for (const Piece& piece : {piece_of(job), piece_of(job, sample_step(job, batch_step)),
                                       piece_of(job, sample_step(job, 0))}) {
                merge_piece(record, piece);
            }
            record.schedule = {"on", "plan", {{"cpu", 1min}}, 9min};
            record.steps.back().variance = index % 5 == 0 ? std::optional(report) : std::nullopt;
            by_user[job.key.uid].push_back(std::move(record));
        }
        for (const auto& [user, records] : by_user) {
            must(shelve_ended(store, records));
        }
    }
}

// 100 profiled jobs a day from 3,000 users. Each takes up to 2,048 of 10,000 nodes for up to 4
// days.
void fill_wide(const Store& store, std::uint32_t days) {
    std::minstd_rand random(days);
    for (std::uint32_t id = 1; id <= 100 * days; ++id) {
        JobFacts job = sample_job(id, 1000 + random() % 3000, noon + id * 864s);
        const std::uint32_t first = 1 + random() % 7950;
        job.node_count = 1U << random() % 12;
        job.node_list = fmt::format("node[{}-{}]", first, first + job.node_count - 1);
        job.end = *job.start + Seconds(random() % 345'600);
        VarianceReport report{.ranks = job.node_count, .observed = 600s, .cause = "io"};
        for (std::uint32_t node = first; node < first + job.node_count; ++node) {
            report.nodes.push_back({fmt::format("node{}", node), 600s, Seconds(random() % 20)});
        }
        JobRecord record = new_run(piece_of(job));
        merge_piece(record, piece_of(job));
        merge_piece(record, piece_of(job, sample_step(job, 0)));
        record.steps[0].variance = std::move(report);
        must(shelve_ended(store, {&record, 1}));
    }
}

// One job that starts many measured steps, as a parameter sweep does.
void fill_sweep(const Store& store, std::uint32_t steps) {
    const JobFacts job = sample_job(1, 1000);
    std::vector<Piece> pieces{piece_of(job)};
    for (std::uint32_t step = 0; step < steps; ++step) {
        pieces.push_back(piece_of(job, sample_step(job, step)));
        NodeStep& told = *pieces.emplace_back(profile_piece(job, 0, 1)).node_step;
        told.place.step_id = told.facts.step_id = step;
        told.place.task_count = 4;
        told.profile->shmem = {.implementation = "Open MPI 4.1.4", .notes = {"One thread a PE."}};
    }
    deliver(store, pieces);
    merge_all(store, noon + 1h);
}

// One array, merged as its tasks end: a thousand at a time, at a hundred a second.
void fill_array(const Store& store, std::uint32_t tasks) {
    std::vector<Piece> pieces;
    for (std::uint32_t task = 0; task < tasks; ++task) {
        JobFacts job = sample_job(task + 1, 1000);
        job.array_job_id = 1;
        job.array_task_id = task;
        job.end = *job.end + Seconds(task / 100);
        pieces.push_back(piece_of(job));
        pieces.push_back(piece_of(job, sample_step(job, batch_step)));
        if (pieces.size() == 2000 || task + 1 == tasks) {
            deliver(store, std::exchange(pieces, {}));
            merge_all(store, *job.end);
        }
    }
    must(sample_merger(store, {}).sweep(noon + 24h));
}

// One profiled step, whose nodes all deliver at once while the merger runs.
void fill_crowd(const Store& store, std::uint32_t nodes) {
    const JobFacts job = sample_job(1, 1000);
    deliver(store, std::vector{piece_of(job)});
    std::vector<std::jthread> writers;
    writers.reserve(nodes);
    std::latch start(1);
    for (std::uint32_t node = 0; node < nodes; ++node) {
        writers.emplace_back([&, node] {
            start.wait();
            deliver(store, std::vector{profile_piece(job, node, nodes)});
        });
    }
    start.count_down();
    merge_all(store, *job.end);
    writers.clear();
    merge_all(store, *job.end);
    must(sample_merger(store, {}).sweep(noon + 24h));
}

// Job N waits N minutes and runs for 10. Each was expected to wait 1 to 3, and to run for 20.
void fill_forecasts(const Store& store, std::uint32_t jobs) {
    std::vector<Piece> pieces;
    for (std::uint32_t id = 1; id <= jobs; ++id) {
        JobFacts job = sample_job(id, 1000, noon);
        job.partition = id == 1 ? "de\"bug" : "main";
        job.start = noon + id * 1min;
        job.end = *job.start + 10min;
        pieces.push_back(piece_of(job));
        pieces.back().schedule = {.predicted_runtime = 20min,
                                  .expected_start = noon + 2min,
                                  .expected_from = noon + 1min,
                                  .expected_by = noon + 3min,
                                  .passes = {.by_plan = id}};
    }
    deliver(store, pieces);
    merge_all(store, noon + 2h);
}

} // namespace
} // namespace fathom::test

int main(int count, char** words) {
    using namespace fathom;
    const std::vector<std::string_view> operands(words + 1, words + count);
    const Store store(operands.at(0));
    std::filesystem::create_directories(store.top());
    test::must(store.create());
    if (operands.at(1) == "showcase") {
        test::fill_showcase(store);
    } else {
        const std::map<std::string_view, void (*)(const Store&, std::uint32_t)> fills{
            {"history", test::fill_history}, {"forecasts", test::fill_forecasts},
            {"wide", test::fill_wide},       {"sweep", test::fill_sweep},
            {"array", test::fill_array},     {"crowd", test::fill_crowd}};
        const auto fill = fills.at(operands[1]);
        fill(store, parse_number<std::uint32_t>(operands.at(2)).value());
    }
}
