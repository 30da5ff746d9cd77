// Steers jobs with vfpga slots to the nodes and boards that BoardChooser prefers.
#include "common/store/claim.hpp"
#include "plugins/select/allocation_hook.hpp"
#include "plugins/select/worker.hpp"
#include "plugins/slurm/board_slots.hpp"
#include "plugins/slurm/controller.hpp"

#include <algorithm>
#include <deque>

namespace fathom::planner {
namespace {

using slurm::JobTest;
using vfpga::NodeSlots;
using vfpga::SlotRequest;
using Kind = vfpga::Prospect::Kind;
using Stock = std::function<bool()>;

// The store may be slow, so a thread of its own reads the failed boards, with no lock of Slurm's.
struct FailedBoards {
    Worker reader;
    std::mutex mutex;
    Settings settings;
    Timestamp read_at;
    std::optional<vfpga::BoardNames> news;
    vfpga::BoardNames logged;

    void read() {
        std::unique_lock lock(mutex);
        if (std::exchange(read_at, now()) != read_at) {
            const Settings current = settings;
            lock.unlock();
            // While the store is away, a failed board stays failed.
            const auto store = open_own_store(current);
            if (!store) {
                return;
            }
            auto names = vfpga::read_failed_boards(store->path);
            lock.lock();
            for (const auto& [node, board] : names) {
                if (!logged.contains({node, board})) {
                    slurm::log_info(
                        fmt::format("board {} of {} has failed, and gets no jobs", board, node));
                }
            }
            news = logged = std::move(names);
        }
    }
};

struct Boards {
    vfpga::BoardChooser chooser;
    FailedBoards failed;
    Timestamp jobs_read_at;
};

Boards& boards() {
    // Never destroyed: slurmctld's threads run on while it exits.
    static Boards& instance = *new Boards;
    return instance;
}

void watch_failures() {
    boards().failed.reader.start("fathom-boards", {[] { boards().failed.read(); }, [] {}});
}

// Only backfill gets past a job that is held back, so an empty board waits for one of its cycles.
Seconds hold_for(const Settings& settings) {
    int interval = 30;
    const std::string parameters = lowercase(slurm::configuration().scheduler_parameters);
    for (const auto word : split(parameters, ",")) {
        if (const auto [name, value] = split_once(word, '='); name == "bf_interval") {
            interval = parse_number<int>(value).value_or(interval);
        }
    }
    const bool may_reorder = settings.mode == Mode::on && interval > 0;
    return may_reorder ? Seconds(interval + 4) : Seconds::zero();
}

void configure(const Settings& settings) {
    auto declared = vfpga::DeclaredBoards::read(vfpga::gres_conf_path());
    if (!declared && declared.error().code != ENOENT) {
        slurm::log_error(declared.error().message);
    }
    {
        const std::scoped_lock lock(boards().failed.mutex);
        boards().failed.settings = settings;
    }
    if (declared && !declared->nodes().empty()) {
        watch_failures();
    }
    boards().chooser.configure(std::move(declared).value_or(vfpga::DeclaredBoards()),
                               {settings.board_sharing, settings.image_wait, hold_for(settings)});
    boards().jobs_read_at = {};
}

// Slots are taken only through this file, so between starts a second-old list of jobs will do.
void catch_up() {
    Boards& all = boards();
    if (std::exchange(all.jobs_read_at, now()) != all.jobs_read_at) {
        all.chooser.set_jobs(slurm::jobs_with_slots());
        watch_failures();
    }
    const std::scoped_lock lock(all.failed.mutex);
    if (auto news = std::exchange(all.failed.news, std::nullopt)) {
        all.chooser.set_failed(std::move(*news));
    }
}

struct Candidate {
    const NodeSlots* node;
    vfpga::Prospect prospect;
};

std::vector<Candidate> judge_all(const SlotRequest& request, std::span<const NodeSlots> nodes) {
    std::vector<Candidate> candidates;
    const Timestamp moment = now();
    for (const NodeSlots& node : nodes) {
        candidates.push_back({&node, boards().chooser.judge(request, node, moment)});
    }
    return candidates;
}

template <typename Keep>
std::vector<const NodeSlots*> nodes_where(std::span<const Candidate> candidates, Keep keep) {
    std::vector<const NodeSlots*> nodes;
    for (const Candidate& candidate : candidates) {
        if (keep(candidate.prospect)) {
            nodes.push_back(candidate.node);
        }
    }
    return nodes;
}

std::vector<const NodeSlots*> nodes_of_kinds(std::span<const Candidate> candidates,
                                             std::initializer_list<Kind> kinds) {
    return nodes_where(candidates, [&](const vfpga::Prospect& prospect) {
        return std::ranges::count(kinds, prospect.kind) != 0;
    });
}

void offer_only(const JobTest& test, std::span<const NodeSlots* const> nodes) {
    std::vector<std::uint32_t> indexes(nodes.size());
    std::ranges::transform(nodes, indexes.begin(), &NodeSlots::index);
    slurm::set_nodes(test, indexes);
}

bool ask_stock(const JobTest& test, std::span<const NodeSlots* const> nodes, const Stock& stock) {
    offer_only(test, nodes);
    return !nodes.empty() && nodes.size() >= test.min_nodes && stock();
}

// The best boards first, then those that fit as well, then all: a node may lack CPUs or memory.
bool ask_by_preference(const JobTest& test, std::vector<Candidate> open, const Stock& stock) {
    std::erase_if(open, [](const Candidate& it) { return it.prospect.kind != Kind::open; });
    if (open.empty()) {
        return false;
    }
    std::deque<slurm::OnlyBoard> narrowed;
    const vfpga::Offer* best = &open.front().prospect.offer;
    for (const auto& [node, prospect] : open) {
        best = prospect.offer.rank() < best->rank() ? &prospect.offer : best;
        narrowed.emplace_back(*node, prospect.offer.board);
    }
    const std::array tiers{
        nodes_where(open, [&](const auto& it) { return it.offer.rank() == best->rank(); }),
        nodes_where(open, [&](const auto& it) { return it.offer.fit == best->fit; }),
        nodes_of_kinds(open, {Kind::open})};
    std::size_t tried = 0;
    return std::ranges::any_of(tiers, [&](const auto& nodes) {
        return std::exchange(tried, nodes.size()) < nodes.size() && ask_stock(test, nodes, stock);
    });
}

bool take_slots(const JobTest& test, SlotRequest request) {
    const std::vector<NodeSlots> nodes = slurm::nodes_with_slots(test);
    std::vector<Candidate> chosen;
    for (const NodeSlots& node : nodes) {
        // Slots by the task or the socket are counted only now.
        request.slots = slurm::selected_count(test, node);
        if (request.slots == 0) {
            continue;
        }
        vfpga::Prospect prospect = boards().chooser.judge(request, node, now());
        // On a full node Slurm is about to preempt, and asks again afterwards.
        if (prospect.kind == Kind::open) {
            chosen.push_back({&node, std::move(prospect)});
        } else if (prospect.kind != Kind::full) {
            return false;
        }
    }
    for (const auto& [node, prospect] : chosen) {
        slurm::select_slots(test, *node, prospect.offer.slots);
        boards().chooser.commit(request, *node, prospect.offer, now());
    }
    boards().jobs_read_at = {};
    return true;
}

void mask_impossible(const JobTest& test) {
    if (const auto request = slurm::slot_request(*test.job)) {
        const std::vector<NodeSlots> nodes = slurm::nodes_with_slots(test);
        offer_only(test, nodes_of_kinds(judge_all(*request, nodes),
                                        {Kind::full, Kind::conflict, Kind::open}));
    }
}

bool choose(const JobTest& test, const Stock& stock) {
    const auto request = slurm::slot_request(*test.job);
    if (!request || test.purpose == JobTest::Purpose::estimate) {
        mask_impossible(test);
        return stock();
    }
    catch_up();
    const std::vector<NodeSlots> nodes = slurm::nodes_with_slots(test);
    const std::vector<Candidate> candidates = judge_all(*request, nodes);
    const auto conflicts = nodes_of_kinds(candidates, {Kind::conflict});
    const std::size_t open = nodes_of_kinds(candidates, {Kind::open}).size();
    // Slurm knows when a full node will be free, but would take a conflict for a start now.
    const auto foreseeable = nodes_of_kinds(candidates, {Kind::full, Kind::open});
    const bool starts = test.purpose == JobTest::Purpose::start;
    // Offered few nodes, Slurm would preempt on them while others are free.
    const bool narrows = starts && !test.may_preempt;
    const bool granted =
        (narrows && ask_by_preference(test, candidates, stock)) ||
        ((!narrows || foreseeable.size() > open) && ask_stock(test, foreseeable, stock));
    // An open node may be of no use to the job, which may have named another.
    if (!conflicts.empty() && (!granted || open < test.min_nodes)) {
        const std::size_t lacking = open < test.min_nodes ? test.min_nodes - open : 1;
        boards().chooser.pass_over(*request, conflicts, lacking, now());
    }
    return granted && (!starts || take_slots(test, *request));
}

const HookRegistration registration({configure, mask_impossible, choose});

} // namespace
} // namespace fathom::planner
