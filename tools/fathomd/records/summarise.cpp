// On each node: writes the summary to a batch job's standard error, once its steps are analysed.
#include "common/folder_watch.hpp"
#include "common/spool/summary_request.hpp"
#include "common/store/query.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/store_access.hpp"
#include "tools/wording/wording.hpp"

#include <algorithm>
#include <memory>
#include <thread>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

constexpr long most_at_once = 256;

bool is_the_run(const JobRecord& record, const SummaryRequest& request) {
    return std::ranges::any_of(record.steps, [&](const StepRecord& step) {
        return step.facts.step_id == batch_step && step.facts.end &&
               step.progress.first_node_start == request.batch_start;
    });
}

bool has_all_profiles(const JobRecord& record) {
    return std::ranges::all_of(record.steps, [](const StepRecord& step) {
        return step.progress.has_all_profiles == step.progress.wants_profiles;
    });
}

// After about twenty seconds, it makes do with what has arrived.
std::string await_summary(const SummaryRequest& request) {
    const Query query{.users = {request.uid}, .jobs = {{request.job_id}, false}};
    std::string summary = fmt::format(
        "fathom: The report has not reached the store yet. Later, try: sfathom show {}\n",
        request.job_id);
    bool complete = false;
    const auto take = [&](const JobRecord& record) {
        if (is_the_run(record, request)) {
            summary = summary_of(record);
            complete = has_all_profiles(record);
        }
    };
    for (auto pause = 3ms; !complete && pause < 8s; pause += pause / 2) {
        std::this_thread::sleep_for(pause);
        const auto read = [&](const Store& store) { return read_records(store, query, take, log); };
        complete = with_store(read) && complete;
    }
    return summary;
}

// A thread for each job, since a job's file can hang as well as the store can.
void summarise(const Parcel& parcel, const std::shared_ptr<int>& /*in_flight*/) {
    const Status written = without_exceptions([&]() -> Status {
        const auto request = decode_request(parcel.bytes);
        if (!request || parcel.files.empty()) {
            return fail("cannot read a request for a summary");
        }
        return write_all(parcel.files.front(), await_summary(*request),
                         fmt::format("the standard error of job {}", request->job_id));
    });
    if (!written) {
        log(written.error().message);
    }
}

Status serve(const std::shared_ptr<Descriptor>& socket, const std::stop_token& stop) {
    const auto in_flight = std::make_shared<int>();
    while (!stop.stop_requested()) {
        if (auto parcel = receive_parcel(*socket); !parcel) {
            await_input(*socket, stop, 1h);
        } else if (in_flight.use_count() <= most_at_once) {
            std::thread(summarise, std::move(*parcel), in_flight).detach();
        }
    }
    return {};
}

Result<Work> prepare_summaries(const Settings& settings, const Account&) {
    return listen_for_summaries(Spool(settings.spool)).map([&](Descriptor&& socket) -> Work {
        return std::bind_front(serve, std::make_shared<Descriptor>(std::move(socket)));
    });
}

const Registration summaries({"summaries", prepare_summaries});

} // namespace
} // namespace fathom::daemon
