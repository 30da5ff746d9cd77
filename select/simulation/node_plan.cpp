#include "select/simulation/node_plan.hpp"

namespace fathom::simulation {

NodePlan::NodePlan(const Controller& controller, Seconds margin)
    : controller_(controller), margin_(margin), bookings_(controller.site().nodes.size()),
      outlines_(bookings_.size()), booked_(bookings_.size()) {}

void NodePlan::add_booking(NodeIndex node, Booking booking) {
    std::vector<Booking>& bookings = bookings_[node];
    bookings.insert(std::ranges::upper_bound(bookings, booking.start, {}, &Booking::start),
                    booking);
    booked_.set(node, true);
    Outline& outline = outlines_[node] = {bookings.front().start, bookings.front().start};
    for (const Booking& next : bookings) {
        // A reservation is not in every job's way.
        outline.longest_hole = std::max(
            outline.longest_hole, next.is_reservation ? Seconds::max() : next.start - outline.end);
        outline.end = std::max(outline.end, next.end);
    }
}

void NodePlan::begin() {
    booked_.for_each([&](NodeIndex node) {
        bookings_[node].clear();
        outlines_[node] = {};
    });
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

inline NodePlan::Gap NodePlan::gap_on(NodeIndex node, const Job& job, Seconds time) const {
    const Outline& outline = outlines_[node];
    if (time >= outline.end ||
        (std::max(outline.longest_hole, outline.start - time) < job.limit())) {
        return {std::max(time, outline.end), Seconds::max()};
    }
    return gap_among(bookings_[node], job, time);
}

NodePlan::Gap NodePlan::gap_among(std::span<const Booking> bookings, const Job& job,
                                  Seconds time) const {
    for (const Booking& booking : bookings) {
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

bool NodePlan::leaves_free(const Job& job, const Parts& parts) const {
    return std::ranges::all_of(
        parts, [&](Part part) { return gap_on(part.node, job, Seconds(0)).first == Seconds(0); });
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

// Returns the time by which enough nodes have had a gap begin, though some may have ended again.
// Leaves those in chances_, among others.
Seconds NodePlan::gather_chances(const Job& job, const NodeSet& usable, Seconds not_before,
                                 Seconds latest) {
    Openings& openings = openings_for(job.request);
    chances_.clear();
    soonest_.clear();
    Amount spare = -job.request.pieces;
    for (std::size_t next = 0;
         (next < openings.list.size() || extend(openings)) && openings.list[next].time <= latest;
         ++next) {
        const Opening& opening = openings.list[next];
        const Gap gap = gap_on(opening.node, job, std::max(opening.time, not_before));
        if (gap.first > latest || !usable.contains(opening.node)) {
            continue;
        }
        chances_.push_back({gap, {opening.node, opening.pieces}});
        if (spare >= 0 && gap.first == latest) {
            continue;
        }
        soonest_.emplace_back(gap.first, opening.pieces);
        std::ranges::push_heap(soonest_);
        for (spare += opening.pieces; spare >= soonest_.front().second; soonest_.pop_back()) {
            spare -= soonest_.front().second;
            std::ranges::pop_heap(soonest_);
        }
        latest = spare >= 0 ? soonest_.front().first : latest;
    }
    return spare >= 0 ? latest : Seconds::max();
}

std::optional<Seconds> NodePlan::earliest(const Job& job, const NodeSet& usable, Seconds not_before,
                                          Seconds latest) {
    for (Seconds time = not_before; (time = gather_chances(job, usable, time, latest)) <= latest;) {
        found_.clear();
        Amount supply = 0;
        for (const auto& [gap, part] : chances_) {
            if (gap.first <= time &&
                (time <= gap.last || gap_on(part.node, job, time).first == time)) {
                found_.push_back(part);
                supply += part.pieces;
            }
        }
        if (supply >= job.request.pieces) {
            return time;
        }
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
