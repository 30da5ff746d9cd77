// The controller's choice of a board and its slots. It knows what is loaded only from its own
// allocations and from users' hints, so a wrong guess costs a reload; the node checks the rest.
#pragma once

#include "gres/gres_conf.hpp"
#include "gres/image.hpp"
#include "gres/status.hpp"
#include "gres/tenant.hpp"

#include <map>
#include <optional>
#include <set>
#include <tuple>

namespace fathom::vfpga {

struct SlotRequest {
    std::uint32_t job = 0;
    std::uint32_t priority = 0;
    Owner owner;
    unsigned slots = 1; // on each node
    std::string type;   // empty: any
    Image image;        // no id: not named
};

// A node's slots as Slurm has them at this moment.
struct NodeSlots {
    std::uint32_t index = 0;
    std::string name;
    std::vector<SlurmRecord> records; // none until the node has registered
    std::vector<unsigned> taken;
};

struct SlotJob {
    SlotRequest request;
    bool is_waiting = false;                              // pending, and free to start
    std::vector<std::pair<std::uint32_t, unsigned>> held; // node and slot
};

struct Offer {
    enum class Fit { image_loaded, beside_its_like, empty_board, beside_others };

    // The least is best.
    Fit fit{};
    bool displaces_wanted_image = false;
    unsigned slots_left = 0;
    Timestamp last_used;

    std::size_t board = 0;
    std::vector<unsigned> slots; // in Slurm's numbering

    [[nodiscard]] auto rank() const {
        return std::tuple(fit, displaces_wanted_image, slots_left, last_used);
    }
};

struct Prospect {
    enum class Kind {
        never,    // no board is large enough, or fits the image
        full,     // too few slots are free, as Slurm can see for itself
        conflict, // Slurm would start the job, but no board takes it
        open,
    };

    Kind kind = Kind::never;
    Offer offer; // if open
};

struct ChoiceRules {
    BoardSharing sharing = BoardSharing::user;
    Seconds image_wait{}; // the longest that a job is passed over
    Seconds hold{};       // the longest that an empty board waits for the job that should get it
};

class BoardChooser {
public:
    void configure(DeclaredBoards declared, const ChoiceRules& rules);
    void set_failed(BoardNames failed) { failed_ = std::move(failed); }
    // All that hold or ask for slots.
    void set_jobs(std::vector<SlotJob> jobs);

    Prospect judge(const SlotRequest& request, const NodeSlots& node, Timestamp now);

    // The job does not start because of conflicts on these nodes. Once that has lasted image_wait,
    // it closes a board on `wanted` of them to jobs that do not rank above it.
    void pass_over(const SlotRequest& request, std::span<const NodeSlots* const> nodes,
                   std::size_t wanted, Timestamp now);

    void commit(const SlotRequest& request, const NodeSlots& node, const Offer& offer,
                Timestamp now);

private:
    struct KnownBoard {
        Board facts;
        std::string loaded;
        Timestamp last_used;
        std::optional<Timestamp> empty_since;
        std::uint32_t closed_for = 0; // a job, from when it is overdue
    };
    struct KnownNode {
        std::vector<SlurmRecord> records;
        std::vector<KnownBoard> boards;
    };

    std::vector<KnownBoard>& boards_of(const NodeSlots& node);
    [[nodiscard]] bool is_overdue(std::uint32_t job, Timestamp now) const;
    [[nodiscard]] bool is_closed_to(const SlotRequest& request, const KnownBoard& board,
                                    Timestamp now) const;
    [[nodiscard]] bool is_wanted(const std::string& image) const;
    [[nodiscard]] std::optional<Offer::Fit> fit_beside(const SlotRequest& request,
                                                       const NodeSlots& node,
                                                       const KnownBoard& board, Slots taken) const;
    [[nodiscard]] std::optional<Offer> offer_of(const SlotRequest& request, const NodeSlots& node,
                                                KnownBoard& board, Timestamp now) const;

    DeclaredBoards declared_;
    ChoiceRules rules_;
    BoardNames failed_;
    std::map<std::string, KnownNode> nodes_;
    std::map<std::uint32_t, SlotRequest> requests_;
    std::map<std::pair<std::uint32_t, unsigned>, std::uint32_t> holders_;
    std::set<std::uint32_t> waiting_;
    std::set<std::string> wanted_images_;
    std::map<std::uint32_t, Timestamp> passed_over_since_;
};

} // namespace fathom::vfpga
