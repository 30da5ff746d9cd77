// The one way by which fathomd's services reach the store.
#include "tools/fathomd/store_access.hpp"

#include "common/spool/spool.hpp"
#include "common/store/custody.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/site.hpp"

#include <condition_variable>
#include <set>

namespace fathom::daemon {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds longest_silence{5};

struct StoreState {
    explicit StoreState(const Site& site) : custody(site.settings.spool, site.is_controller, log) {}

    Custody custody;
    std::mutex mutex;
    std::string absence;                     // why it could not be had, the last time
    std::multiset<Clock::time_point> visits; // when each of those in progress began
    std::condition_variable_any visits_changed;
};

StoreState& store_state() {
    static StoreState state(current_site());
    return state;
}

// A thread that hangs in the store can say nothing, so the watch's thread speaks for it.
class Visit {
public:
    Visit() {
        const std::scoped_lock lock(state_.mutex);
        entry_ = state_.visits.insert(Clock::now());
        state_.visits_changed.notify_one();
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
        const std::scoped_lock lock(state_.mutex);
        state_.visits.erase(entry_);
        state_.visits_changed.notify_one();
    }

private:
    StoreState& state_ = store_state();
    std::multiset<Clock::time_point>::iterator entry_;
};

std::string with_consequence(std::string_view trouble, const Settings& settings) {
    return fmt::format("{} (records wait in {})", trouble, Spool(settings.spool).pieces().native());
}

Status watch_visits(const std::stop_token& stop) {
    StoreState& state = store_state();
    std::unique_lock lock(state.mutex);
    while (state.visits_changed.wait(lock, stop, [&] { return !state.visits.empty(); })) {
        const Clock::time_point oldest = *state.visits.begin();
        const auto is_over = [&] { return !state.visits.contains(oldest); };
        if (state.visits_changed.wait_until(lock, stop, oldest + longest_silence, is_over)) {
            continue;
        }
        if (stop.stop_requested()) {
            break;
        }
        lock.unlock();
        const Settings settings = current_site().settings;
        log(with_consequence(fmt::format("the store {} hangs: it has not answered for {} s",
                                         settings.store.native(), longest_silence.count()),
                             settings));
        lock.lock();
        const auto all_are_over = [&] {
            return state.visits.empty() || *state.visits.begin() + longest_silence > Clock::now();
        };
        if (!state.visits_changed.wait(lock, stop, all_are_over)) {
            break;
        }
        log("the store hangs no longer");
    }
    return {};
}

Result<StoreFolder> open_for(std::string_view shipment) {
    const Site site = current_site();
    const Settings& settings = site.settings;
    const Visit visit;
    StoreState& state = store_state();
    auto folder = site.store_problem.empty() ? StoreFolder::open(settings.store, settings.spool)
                                             : fail("{}", site.store_problem);
    const Status admitted = folder.and_then([&](StoreFolder& found) {
        return state.custody.admit(found, settings.cluster, now(), shipment);
    });
    const std::string absence = admitted ? "" : admitted.error().message;
    const std::scoped_lock lock(state.mutex);
    if (std::exchange(state.absence, absence) != absence) {
        log(admitted ? fmt::format("the store {} is in place", settings.store.native())
                     : with_consequence(absence, settings));
    }
    if (!admitted) {
        return Failure(Error{absence, already_logged});
    }
    return folder;
}

Status work_in(const Result<StoreFolder>& folder, const std::function<Status(const Store&)>& work) {
    if (!folder) {
        return failure_of(folder);
    }
    const Visit visit;
    return without_exceptions([&] { return work(folder->pinned()); })
        .map_error([&](const Error& error) { return folder->respelled(error); });
}

const Registration store_watch({"store watch", [](const Settings&, const Account&) -> Result<Work> {
                                    return watch_visits;
                                }});

} // namespace

Status with_store(const std::function<Status(const Store&)>& work) {
    return work_in(open_store(), work);
}

Result<StoreFolder> open_store() {
    return open_for({});
}

Status deliver_to_store(std::string_view pieces) {
    return work_in(open_for(pieces), [&](const Store& store) { return store.deliver(pieces); });
}

} // namespace fathom::daemon
