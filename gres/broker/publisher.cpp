// Watches the health of a host's boards, and keeps their state in the store current.
#include "gres/broker/publisher.hpp"

#include "gres/broker/image_claims.hpp"
#include "gres/broker/usage.hpp"
#include "gres/sysfs.hpp"

#include <cmath>

namespace fathom::vfpga {
namespace {

std::string loaded_image(const Folders& folders, const BoardState& state) {
    const auto lines =
        read_document(folders.memory() / claims_file_name(state.node, state.board.name));
    return lines && !lines->empty() ? lines->front().text("loaded") : "";
}

std::vector<TenantState> tenants_of(const Folders& folders, const BoardState& state,
                                    std::span<const Tenancy> tenancies) {
    std::vector<TenantState> tenants;
    for (const Tenancy& tenancy : tenancies) {
        const Lease& lease = tenancy.first();
        if (lease.node == state.node && lease.board.name == state.board.name &&
            !tenancy.has_ended()) {
            const FpgaUse use = use_of(tenancy, read_page(folders, lease), WallTime::clock::now());
            tenants.push_back({lease.job.job_id, use.slots, use.held, use.busy, use.waited,
                               use.peak_memory_bytes, use.bypassed});
        }
    }
    return tenants;
}

} // namespace

Result<bool> Publisher::publish(const Path& store, Audience audience) {
    const std::vector<Tenancy> tenancies = read_tenancies(folders_);
    bool has_boards = false;
    for (const auto& [node, boards, live] : read_announcements(folders_)) {
        std::vector<BoardState> states;
        for (const Board& board : boards) {
            BoardState state{node, board, fault_of(board, sysfs_)};
            state.image = loaded_image(folders_, state);
            // In whole watts, or an idle board's state would change at every look.
            if (const auto watts = watts_of(board, sysfs_)) {
                state.watts = std::round(*watts);
            }
            state.tenants = tenants_of(folders_, state, tenancies);
            state.plugin_live = live;
            log_change(state);
            states.push_back(std::move(state));
            has_boards = true;
        }
        const std::string text = to_document(to_lines(states));
        Published& last = published_[node];
        if (text != last.text || audience != last.audience ||
            std::chrono::abs(now() - last.when) >= status_heartbeat) {
            if (const Status written = write_board_states(store, node, states, audience);
                !written) {
                return failure_of(written);
            }
            last = {text, now(), audience};
        }
    }
    return has_boards;
}

void Publisher::log_change(const BoardState& state) {
    const std::string name = fmt::format("board {} of {}", state.board.name, state.node);
    if (std::exchange(faults_[name], state.fault) != state.fault) {
        log_(state.fault.empty() ? name + " is sound again" : name + " has failed: " + state.fault);
    }
}

} // namespace fathom::vfpga
