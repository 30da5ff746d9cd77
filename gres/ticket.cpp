// What slurmstepd tells the OpenCL layer in a step.
#include "gres/ticket.hpp"

namespace fathom::vfpga {

std::string to_text(const Ticket& ticket) {
    std::vector<Words> lines = to_lines(ticket.boards);
    lines.emplace_back()
        .add("own", ticket.board)
        .add("slots", ticket.slots)
        .add("page", ticket.page.native())
        .add("socket", ticket.socket.native())
        .add("layers", ticket.layers);
    return to_document(lines);
}

Result<Ticket> parse_ticket(std::string_view text) {
    const auto lines = parse_document(text);
    if (!lines || lines->empty()) {
        return lines ? fail("it is empty") : failure_of(lines);
    }
    auto boards = boards_from(std::span(*lines).first(lines->size() - 1));
    if (!boards) {
        return failure_of(boards);
    }
    const Words& words = lines->back();
    Ticket ticket{std::move(*boards),           words.number<std::size_t>("own"),
                  words.number<Slots>("slots"), words.text("page"),
                  words.text("socket"),         words.text("layers")};
    if (ticket.board >= ticket.boards.size() || (ticket.slots & ~ticket.own_board().all_slots())) {
        return fail("it names slots that the node lacks");
    }
    return ticket;
}

} // namespace fathom::vfpga
