// Brings in what lies in a second store.
#include "common/store/recover.hpp"

#include "common/folders.hpp"
#include "common/record/schema.hpp"
#include "common/store/query.hpp"
#include "common/store/step_profiles.hpp"

namespace fathom {
namespace {

// What the controller and the step's first node would have said of it, and what was measured.
void add_step(std::vector<Piece>& pieces, const JobRecord& record, const StepRecord& step) {
    const RunKey& job = record.facts.key;
    const StepProgress& progress = step.progress;
    if (progress.controller_started) {
        StepFacts facts = step.facts;
        facts.end = progress.controller_ended ? facts.end : std::nullopt;
        pieces.push_back(
            {.job = job,
             .time = facts.start,
             .step = std::move(facts),
             .submit = record.from_controller ? std::optional(record.facts.submit) : std::nullopt});
    }
    if (progress.first_node_start || !progress.controller_started) {
        NodeStep told{.place = {.job = job,
                                .step_id = step.facts.step_id,
                                .node_index = progress.first_node_start ? 0U : 1U,
                                .wants_variance = progress.wants_profiles},
                      .facts = step.facts,
                      .job_name = record.facts.name};
        told.facts.start = progress.first_node_start.value_or(step.facts.start);
        pieces.push_back(piece_of(std::move(told)));
    }
    if (step.variance || step.shmem || progress.has_all_profiles) {
        pieces.push_back({.job = job,
                          .time = step.facts.start,
                          .results = StepResults{step.facts.step_id, step.variance, step.shmem,
                                                 progress.has_all_profiles}});
    }
}

Result<std::vector<Piece>> pieces_of(const Store& store, JobRecord record, const Warn& warn) {
    if (auto loaded = load_details(store, record, warn); !loaded) {
        return failure_of(loaded);
    }
    const JobFacts& job = record.facts;
    std::vector<Piece> pieces;
    if (record.from_controller) {
        pieces.push_back(
            {.job = job.key, .time = job.submit, .facts = job, .schedule = record.schedule});
    }
    for (const StepRecord& step : record.steps) {
        add_step(pieces, record, step);
        const auto waiting = waiting_profiles(store, record, step, warn);
        if (!waiting) {
            return failure_of(waiting);
        }
        for (const NodeStep& told : *waiting) {
            pieces.push_back(piece_of(told));
        }
    }
    for (const FpgaUse& use : record.boards) {
        pieces.push_back({.job = job.key, .time = job.start.value_or(job.submit), .board = use});
    }
    return pieces;
}

// Gathers lists of pieces into deliveries of a handy size.
struct Courier {
    static constexpr std::size_t bytes_per_delivery = std::size_t{4} << 20;

    const Store& store;
    std::string frames;

    Status add(const std::vector<Piece>& pieces) {
        frames += frame(encode(pieces));
        return frames.size() < bytes_per_delivery ? Status() : flush();
    }

    Status flush() { return frames.empty() ? Status() : store.deliver(std::exchange(frames, {})); }
};

Status send_unmerged(const Path& folder, Courier& courier, Recovered& count, const Warn& warn) {
    const auto names = names_in(folder);
    if (!names) {
        return failure_of(names);
    }
    for (const std::string& name : *names) {
        std::vector<std::vector<Piece>> lists;
        Status sent = read_store_file(folder / name).map([&](const std::string& bytes) {
            read_frames(bytes, folder / name, into(lists), warn);
        });
        for (const std::vector<Piece>& pieces : lists) {
            count.pieces += pieces.size();
            sent = sent.and_then([&] { return courier.add(pieces); });
        }
        if (!sent) {
            return sent;
        }
    }
    return {};
}

} // namespace

Result<Recovered> recover(const Store& stray, const Store& own, const Warn& warn) {
    Recovered count;
    Courier courier{own};
    Status sent;
    const auto send = [&](JobRecord&& record) {
        ++count.records;
        sent = sent.and_then([&] { return pieces_of(stray, std::move(record), warn); })
                   .and_then([&](const std::vector<Piece>& pieces) { return courier.add(pieces); });
    };
    return read_records(stray, {}, send, warn)
        .and_then([&] { return sent; })
        .and_then([&] { return send_unmerged(stray.deferred(), courier, count, warn); })
        .and_then([&] { return send_unmerged(stray.incoming(), courier, count, warn); })
        .and_then([&] { return courier.flush(); })
        .map([&] { return count; });
}

} // namespace fathom
