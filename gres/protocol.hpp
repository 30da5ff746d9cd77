// What the OpenCL layer and the broker say to each other, one Message to a packet. No message names
// a job, a board or a share: the broker learns those from the kernel and from slurmstepd.
#pragma once

#include "gres/board.hpp"
#include "gres/image.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace fathom::vfpga {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Duration = Clock::duration;

// A process whose kernels run on after its turn says so this often.
inline constexpr std::chrono::milliseconds overtime_period{200};
// For this long it keeps the board meanwhile. Then others run beside it, since a kernel may never
// end, and it is charged by the period.
inline constexpr std::chrono::seconds longest_overtime{5};

enum class Turn : std::uint8_t {
    none,      // start nothing; give the turn back once the running kernels end
    contested, // others wait: give it back when idle
    held,      // others may come at any moment
    alone,     // no other job has the board open
};

enum class Say : std::uint8_t {
    // From the layer.
    ping,      // the first one is the greeting
    want,      // kernels are ready
    give_back, // the turn with this `serial`; `flag`: more are ready
    overtime,  // kernels have run for another overtime_period without a turn
    claim,     // asks for the board with `image` on it; `flag`: it has it already
    unclaim,
    // From the broker.
    pong,
    turn,    // `turn` and `serial`
    lend,    // `slots`: the regions to run on
    claimed, // `flag`: the board holds another image now
};

struct Message {
    Say say = Say::ping;
    Turn turn = Turn::none;
    std::uint8_t flag = 0;
    std::uint8_t version = 1;
    std::uint32_t serial = 0;
    Slots slots = 0;
    std::array<char, longest_image_id> image{};

    [[nodiscard]] std::string image_id() const {
        return {image.data(), ::strnlen(image.data(), image.size())};
    }
};

inline Message claim_message(std::string_view image, bool has_it_already) {
    Message message{.say = Say::claim, .flag = has_it_already};
    image.copy(message.image.data(), message.image.size());
    return message;
}

// None if the packet is not a well-formed message of this version.
inline std::optional<Message> parse_message(std::string_view packet) {
    Message message;
    if (packet.size() != sizeof message) {
        return std::nullopt;
    }
    std::memcpy(&message, packet.data(), sizeof message);
    const bool sound =
        message.version == Message().version && message.say <= Say::claimed &&
        message.turn <= Turn::alone &&
        message.image_id().find_first_not_of("0123456789abcdef") == std::string::npos;
    return sound ? std::optional(message) : std::nullopt;
}

} // namespace fathom::vfpga
