// The controller's choice of a board and its slots.
#include "gres/choice.hpp"

#include <algorithm>

namespace fathom::vfpga {
namespace {

bool has_type(const Board& board, const SlotRequest& request) {
    return request.type.empty() || equal_ignoring_case(board.type, request.type);
}

bool could_take(const Board& board, const SlotRequest& request) {
    return has_type(board, request) && request.slots <= board.slots() &&
           check_fit(request.image, board).has_value();
}

Slots taken_on(const Board& board, const NodeSlots& node) {
    Slots taken = 0;
    for (const unsigned slot : node.taken) {
        taken |=
            slot - board.first_slot < board.slots() ? slot_range(slot - board.first_slot, 1) : 0;
    }
    return taken;
}

// Regions must adjoin, to make one device; they come from the shortest gap that is long enough.
Slots pick_slots(const Board& board, Slots free, unsigned count) {
    if (board.mode == BoardMode::regions) {
        Slots gap = 0;
        for (; free != 0; free &= ~first_run(free)) {
            const unsigned length = count_of(first_run(free));
            gap = length >= count && (gap == 0 || length < count_of(gap)) ? first_run(free) : gap;
        }
        free = gap;
    }
    while (count_of(free) > count) {
        free &= ~std::bit_floor(free);
    }
    return count_of(free) == count ? free : 0;
}

} // namespace

void BoardChooser::configure(DeclaredBoards declared, const ChoiceRules& rules) {
    declared_ = std::move(declared);
    rules_ = rules;
    // The boards are read again, but keep their images.
    for (auto& entry : nodes_) {
        entry.second.records = {{.count = ~0U}};
    }
}

void BoardChooser::set_jobs(std::vector<SlotJob> jobs) {
    requests_.clear();
    holders_.clear();
    waiting_.clear();
    wanted_images_.clear();
    for (SlotJob& job : jobs) {
        const std::uint32_t id = job.request.job;
        for (const auto& place : job.held) {
            holders_[place] = id;
        }
        if (job.is_waiting) {
            waiting_.insert(id);
            wanted_images_.insert(job.request.image.id);
        }
        requests_[id] = std::move(job.request);
    }
    std::erase_if(passed_over_since_,
                  [&](const auto& entry) { return !waiting_.contains(entry.first); });
}

std::vector<BoardChooser::KnownBoard>& BoardChooser::boards_of(const NodeSlots& node) {
    const auto [entry, is_new] = nodes_.try_emplace(node.name);
    KnownNode& known = entry->second;
    if (is_new || known.records != node.records) {
        std::vector<SlurmRecord> records = known.records = node.records;
        for (const Board& board :
             records.empty() ? declared_.of(node.name) : std::vector<Board>()) {
            records.push_back({board.type, board.slots()});
        }
        std::vector<Board> boards = declared_.of(node.name, records);
        known.boards.resize(boards.size());
        for (std::size_t index = 0; index < boards.size(); ++index) {
            known.boards[index].facts = std::move(boards[index]);
        }
    }
    return known.boards;
}

bool BoardChooser::is_overdue(std::uint32_t job, Timestamp now) const {
    const auto since = passed_over_since_.find(job);
    return since != passed_over_since_.end() && now - since->second >= rules_.image_wait;
}

// Once drained it stays closed only for a while, since its job may wait for something else too.
bool BoardChooser::is_closed_to(const SlotRequest& request, const KnownBoard& board,
                                Timestamp now) const {
    return board.closed_for != request.job && is_overdue(board.closed_for, now) &&
           waiting_.contains(board.closed_for) &&
           requests_.at(board.closed_for).priority >= request.priority &&
           (!board.empty_since || now - *board.empty_since < rules_.hold);
}

bool BoardChooser::is_wanted(const std::string& image) const {
    return !image.empty() && wanted_images_.contains(image);
}

// None if the job must not join the board's tenants.
std::optional<Offer::Fit> BoardChooser::fit_beside(const SlotRequest& request,
                                                   const NodeSlots& node, const KnownBoard& board,
                                                   Slots taken) const {
    const BoardMode mode = board.facts.mode;
    bool all_alike = true;
    for (; taken != 0; taken &= taken - 1) {
        const auto holder =
            holders_.find({node.index, board.facts.first_slot + std::countr_zero(taken)});
        if (holder == holders_.end()) {
            return std::nullopt;
        }
        const SlotRequest& tenant = requests_.at(holder->second);
        const bool alike = tenant.image.id == request.image.id;
        const bool clash = !alike && !tenant.image.id.empty() && !request.image.id.empty();
        if (!may_share(request.owner, tenant.owner, rules_.sharing) ||
            (clash && mode == BoardMode::shared_image)) {
            return std::nullopt;
        }
        all_alike = all_alike && alike;
    }
    if (mode == BoardMode::regions || (all_alike && request.image.id.empty())) {
        return Offer::Fit::beside_its_like;
    }
    return all_alike ? Offer::Fit::image_loaded : Offer::Fit::beside_others;
}

std::optional<Offer> BoardChooser::offer_of(const SlotRequest& request, const NodeSlots& node,
                                            KnownBoard& board, Timestamp now) const {
    const Slots taken = taken_on(board.facts, node);
    const Slots free = board.facts.all_slots() & ~taken;
    const Slots slots = pick_slots(board.facts, free, request.slots);
    board.empty_since = taken == 0 ? std::optional(board.empty_since.value_or(now)) : std::nullopt;
    if (slots == 0 || failed_.contains({node.name, board.facts.name}) ||
        is_closed_to(request, board, now)) {
        return std::nullopt;
    }
    Offer offer{.slots_left = count_of(free) - request.slots, .last_used = board.last_used};
    if (taken != 0) {
        const auto fit = fit_beside(request, node, board, taken);
        if (!fit) {
            return std::nullopt;
        }
        offer.fit = *fit;
    } else if (!request.image.id.empty() && request.image.id == board.loaded) {
        offer.fit = Offer::Fit::image_loaded;
    } else {
        offer.fit = Offer::Fit::empty_board;
        offer.displaces_wanted_image = is_wanted(board.loaded);
        // A job with the loaded image is behind this one in the queue; let it come first.
        if (offer.displaces_wanted_image && now - *board.empty_since < rules_.hold &&
            !is_overdue(request.job, now)) {
            return std::nullopt;
        }
    }
    for (Slots left = slots; left != 0; left &= left - 1) {
        offer.slots.push_back(board.facts.first_slot + std::countr_zero(left));
    }
    return offer;
}

Prospect BoardChooser::judge(const SlotRequest& request, const NodeSlots& node, Timestamp now) {
    std::vector<KnownBoard>& boards = boards_of(node);
    std::optional<Offer> best;
    bool possible = false;
    unsigned free = 0;
    for (std::size_t index = 0; index < boards.size(); ++index) {
        const Board& board = boards[index].facts;
        free += has_type(board, request) ? board.slots() - count_of(taken_on(board, node)) : 0;
        if (!could_take(board, request)) {
            continue;
        }
        possible = true;
        auto offer = offer_of(request, node, boards[index], now);
        if (offer && (!best || offer->rank() < best->rank())) {
            best = std::move(offer);
            best->board = index;
        }
    }
    if (best) {
        return {Prospect::Kind::open, std::move(*best)};
    }
    if (boards.empty()) {
        // Nothing is known of the node yet, so Slurm chooses, and the node checks.
        return {Prospect::Kind::full};
    }
    if (!possible) {
        return {Prospect::Kind::never};
    }
    return {free < request.slots ? Prospect::Kind::full : Prospect::Kind::conflict};
}

void BoardChooser::pass_over(const SlotRequest& request, std::span<const NodeSlots* const> nodes,
                             std::size_t wanted, Timestamp now) {
    passed_over_since_.try_emplace(request.job, now);
    // Marked now, since Slurm need not test the job again when its time is up.
    // The board that it has marked already, or else the one with the fewest slots to drain.
    std::vector<std::pair<unsigned, KnownBoard*>> closable;
    for (const NodeSlots* node : nodes) {
        std::pair<unsigned, KnownBoard*> best{~0U, nullptr};
        for (KnownBoard& board : boards_of(*node)) {
            const bool is_its = board.closed_for == request.job;
            const unsigned cost = is_its ? 0 : 1 + count_of(taken_on(board.facts, *node));
            if (could_take(board.facts, request) && cost < best.first &&
                (is_its || !waiting_.contains(board.closed_for)) &&
                !failed_.contains({node->name, board.facts.name})) {
                best = {cost, &board};
            }
        }
        if (best.second != nullptr) {
            closable.push_back(best);
        }
    }
    std::ranges::stable_sort(closable, {}, [](const auto& entry) { return entry.first; });
    for (const auto& entry : std::span(closable).first(std::min(wanted, closable.size()))) {
        entry.second->closed_for = request.job;
    }
}

void BoardChooser::commit(const SlotRequest& request, const NodeSlots& node, const Offer& offer,
                          Timestamp now) {
    KnownBoard& board = boards_of(node).at(offer.board);
    // Nobody knows what a job without a hint loads on a board of its own.
    if (!request.image.id.empty() || offer.fit == Offer::Fit::empty_board) {
        board.loaded = board.facts.mode == BoardMode::regions ? "" : request.image.id;
    }
    board.last_used = now;
    board.empty_since.reset();
}

} // namespace fathom::vfpga
