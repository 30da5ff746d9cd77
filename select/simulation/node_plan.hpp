// The backfill scheduler's plan of the nodes. Running jobs leave at their limits, and a waiting job
// books its nodes whole, however little of them it needs.
#pragma once

#include "select/simulation/controller.hpp"

namespace fathom::simulation {

class NodePlan {
public:
    // A job must end `margin` before another's booking begins.
    NodePlan(const Controller& controller, Seconds margin);

    // Forgets all bookings but the site's reservations.
    void begin();

    // After a job has started.
    void forget_openings() { opening_lists_ = 0; }

    // Takes out the nodes that are booked at some time before the job's limit.
    void leave_out_booked(const Job& job, NodeSet& usable) const;

    // Whether none of these is.
    [[nodiscard]] bool leaves_free(const Job& job, const Parts& parts) const;

    // The first time from `not_before` up to `latest` at which enough usable nodes have room and
    // no booking for the job's whole limit. Times count from now.
    std::optional<Seconds> earliest(const Job& job, const NodeSet& usable, Seconds not_before,
                                    Seconds latest);

    // Books the nodes that earliest() has just found.
    void book(const Job& job, Seconds start, Seconds end);

private:
    struct Booking {
        Seconds start;
        Seconds end;
        bool is_reservation = false;
    };

    // From then on, the node has room for so many more pieces.
    struct Opening {
        Seconds time;
        NodeIndex node;
        Amount pieces;
    };

    // They are worked out only as far ahead as some job has to look.
    struct Openings {
        Piece piece;
        std::uint64_t victims = 0;
        std::vector<Opening> list;
        std::size_t ended = 0; // of the running jobs
        Nodes then;
    };

    // The first and last start that meet none of a node's bookings.
    struct Gap {
        Seconds first;
        Seconds last;
    };

    // A node's bookings in short, which mostly saves going through them.
    struct Outline {
        Seconds start = Seconds::max();
        Seconds end = Seconds::min();
        Seconds longest_hole{};
    };

    struct Chance {
        Gap gap;
        Part part;
    };

    Openings& openings_for(const Request& request);
    bool extend(Openings& openings);
    void end_job(Openings& openings, const Job& job, Seconds time);
    void add_booking(NodeIndex node, Booking booking);

    // The first from `time` on.
    [[nodiscard]] Gap gap_on(NodeIndex node, const Job& job, Seconds time) const;
    [[nodiscard]] Gap gap_among(std::span<const Booking> bookings, const Job& job,
                                Seconds time) const;

    Seconds gather_chances(const Job& job, const NodeSet& usable, Seconds not_before,
                           Seconds latest);

    const Controller& controller_;
    Seconds margin_;
    std::vector<std::vector<Booking>> bookings_; // of each node, by start
    std::vector<Outline> outlines_;
    NodeSet booked_;
    std::vector<Openings> openings_;
    std::size_t opening_lists_ = 0; // in use
    std::vector<Chance> chances_;
    std::vector<std::pair<Seconds, Amount>> soonest_; // a heap
    std::vector<Part> found_;
};

} // namespace fathom::simulation
