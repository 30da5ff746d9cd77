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

    // An opening's node becomes free of bookings for long enough, or ceases to be.
    struct Turn {
        Seconds time;
        std::uint32_t opening;
        bool opens;

        bool operator>(const Turn& other) const { return time > other.time; }
    };

    Openings& openings_for(const Request& request);
    bool extend(Openings& openings);
    void end_job(Openings& openings, const Job& job, Seconds time);
    void add_booking(NodeIndex node, Booking booking);

    // The first and last start from `time` on that meet none of the node's bookings.
    [[nodiscard]] std::pair<Seconds, Seconds> gap_on(NodeIndex node, const Job& job,
                                                     Seconds time) const;

    const Controller& controller_;
    Seconds margin_;
    std::vector<std::vector<Booking>> bookings_; // of each node, by start
    NodeSet booked_;
    std::vector<Openings> openings_;
    std::size_t opening_lists_ = 0; // in use
    std::vector<Turn> turns_;       // a heap
    std::vector<std::uint32_t> seen_;
    std::vector<Part> found_;
};

} // namespace fathom::simulation
