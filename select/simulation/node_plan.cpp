#include "select/simulation/node_plan.hpp"

namespace fathom::simulation {

NodePlan::NodePlan(const Controller& controller, Seconds margin)
    : controller_(controller), margin_(margin), bookings_(controller.site().nodes.size()),
      booked_(bookings_.size()) {}

void NodePlan::add_booking(NodeIndex node, Booking booking) {
    std::vector<Booking>& bookings = bookings_[node];
    bookings.insert(std::ranges::upper_bound(bookings, booking.start, {}, &Booking::start),
                    booking);
    booked_.set(node, true);
}

void NodePlan::begin() {
    booked_.for_each([&](NodeIndex node) { bookings_[node].clear(); });
    booked_.remove(booked_);
    forget_openings();
    const Timestamp now = controller_.now();
    for (const select::AdvanceReservation& reservation : controller_.site().reservations) {
        for (const NodeIndex node :
             reservation.end > now ? std::span(reservation.nodes) : std::span<const NodeIndex>()) {
            add_booking(node, {reservation.start - now, reservation.end - now, true});
        }
    }
}

std::pair<Seconds, Seconds> NodePlan::gap_on(NodeIndex node, const Job& job, Seconds time) const {
    for (const Booking& booking : bookings_[node]) {
        if (booking.end <= time || (booking.is_reservation && job.in_reservation)) {
            continue;
        }
        const Seconds last =
            booking.start - job.limit() - (booking.is_reservation ? Seconds(0) : margin_);
        if (time <= last) {
            return {time, last};
        }
        time = booking.end;
    }
    return {time, Seconds::max()};
}

void NodePlan::leave_out_booked(const Job& job, NodeSet& usable) const {
    const Request& request = job.request;
    const NodeSet& open =
        request.victims != 0 ? usable : controller_.nodes().open_for(request.piece);
    booked_.any_shared(open, [&](NodeIndex node) {
        if (gap_on(node, job, Seconds(0)).first > Seconds(0)) {
            usable.set(node, false);
        }
        return false;
    });
}

void NodePlan::end_job(Openings& openings, const Job& job, Seconds time) {
    for (const Part& part : job.parts) {
        const Amount before = openings.then.room_on(part.node, openings.piece);
        openings.then.release(job.request.piece, {&part, 1});
        if (const Amount more = openings.then.room_on(part.node, openings.piece) - before) {
            openings.list.push_back({time, part.node, more});
        }
    }
}

NodePlan::Openings& NodePlan::openings_for(const Request& request) {
    for (Openings& known : std::span(openings_).first(opening_lists_)) {
        if (known.victims == request.victims && known.piece == request.piece) {
            return known;
        }
    }
    if (opening_lists_ == openings_.size()) {
        openings_.push_back({.then = controller_.nodes()});
    }
    Openings& openings = openings_[opening_lists_++];
    openings.piece = request.piece;
    openings.victims = request.victims;
    openings.ended = 0;
    openings.then = controller_.nodes();
    openings.list.clear();
    const NodeSet& all =
        controller_.requests().nodes_of_partition(controller_.site().partitions.size());
    openings.then.any_open(request.piece, all, [&](NodeIndex node) {
        if (const Amount room = openings.then.room_on(node, request.piece)) {
            openings.list.push_back({Seconds(0), node, room});
        }
        return false;
    });
    for (const select::RunningJob& running :
         controller_.running().first(request.victims != 0 ? controller_.running().size() : 0)) {
        if (const Job& job = *controller_.find(running.job->id);
            (job.request.prey & request.victims) != 0) {
            end_job(openings, job, Seconds(0));
        }
    }
    return openings;
}

// Returns false if no running job is left to end.
bool NodePlan::extend(Openings& openings) {
    const std::size_t known = openings.list.size();
    const auto running = controller_.running();
    for (; openings.list.size() == known && openings.ended < running.size(); ++openings.ended) {
        const select::RunningJob& next = running[openings.ended];
        if (const Job& job = *controller_.find(next.job->id);
            (job.request.prey & openings.victims) == 0) {
            end_job(openings, job, std::max(next.deadline() - controller_.now(), Seconds(1)));
        }
    }
    return openings.list.size() > known;
}

// Sweeps forward in time, and keeps count of the pieces that could start at each moment.
std::optional<Seconds> NodePlan::earliest(const Job& job, const NodeSet& usable, Seconds not_before,
                                          Seconds latest) {
    Openings& openings = openings_for(job.request);
    turns_.clear();
    seen_.clear();
    Amount supply = 0;
    const auto plan_turn = [&](Turn turn) {
        turns_.push_back(turn);
        std::ranges::push_heap(turns_, std::greater());
    };
    const auto look_at = [&](std::uint32_t index, Seconds time) {
        const auto [first, last] = gap_on(openings.list[index].node, job, time);
        if (first > time) {
            plan_turn({first, index, true});
            return;
        }
        supply += openings.list[index].pieces;
        if (last != Seconds::max()) {
            plan_turn({last + Seconds(1), index, false});
        }
    };
    const auto time_of = [&](std::uint32_t index) {
        return index < openings.list.size() || extend(openings) ? openings.list[index].time
                                                                : Seconds::max();
    };
    std::uint32_t next = 0;
    for (Seconds time = not_before; time <= latest;) {
        for (; time_of(next) <= time; ++next) {
            if (usable.contains(openings.list[next].node)) {
                seen_.push_back(next);
                look_at(next, time);
            }
        }
        while (!turns_.empty() && turns_.front().time <= time) {
            std::ranges::pop_heap(turns_, std::greater());
            const Turn turn = turns_.back();
            turns_.pop_back();
            supply -= turn.opens ? 0 : openings.list[turn.opening].pieces;
            look_at(turn.opening, time);
        }
        if (supply >= job.request.pieces) {
            found_.clear();
            for (const std::uint32_t index : seen_) {
                if (const Opening& opening = openings.list[index];
                    gap_on(opening.node, job, time).first == time) {
                    found_.push_back({opening.node, opening.pieces});
                }
            }
            return time;
        }
        time = std::min(time_of(next), turns_.empty() ? Seconds::max() : turns_.front().time);
    }
    return std::nullopt;
}

void NodePlan::book(const Job& job, Seconds start, Seconds end) {
    std::ranges::sort(found_, {},
                      [&](Part part) { return controller_.nodes().place_of(part.node); });
    Amount missing = job.request.pieces;
    for (std::size_t index = 0; missing > 0; ++index) {
        if (index == 0 || found_[index - 1].node != found_[index].node) {
            add_booking(found_[index].node, {start, end});
        }
        missing -= found_[index].pieces;
    }
}

} // namespace fathom::simulation
