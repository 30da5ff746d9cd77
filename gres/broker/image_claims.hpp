// Decides who may program a board. A process claims the board before it loads an image (in turns
// mode, before it makes a context), and waits here where the runtime would say "board busy".
#pragma once

#include "gres/broker/time_share.hpp"

#include <string>
#include <vector>

namespace fathom::vfpga {

struct Claim {
    pid_t process = 0;
    std::uint32_t job = 0;
    std::string image; // empty for a context
    Instant since;
};

class ImageClaims {
public:
    // For this long the first in line lets those pass who need no reprogramming.
    static constexpr std::chrono::seconds patience{5};

    explicit ImageClaims(BoardMode mode) : mode_(mode) {}

    void ask(const Claim& claim);
    // The process has the board already.
    void hold(const Claim& claim);
    void drop(pid_t process);

    void advance(Instant now, std::vector<Letter>& letters);

    // The holders and the loaded image, which must outlast the broker.
    [[nodiscard]] std::string save() const;
    void restore(std::span<const Words> lines);

    [[nodiscard]] const std::vector<Claim>& holders() const { return holders_; }

private:
    [[nodiscard]] bool fits(const Claim& claim) const;
    [[nodiscard]] std::vector<Claim>::const_iterator next_to_enter(Instant now) const;

    BoardMode mode_;
    std::string loaded_;
    std::vector<Claim> holders_;
    std::vector<Claim> line_;
};

// Where the broker keeps save(). The first line's "loaded" is the image on the board.
std::string claims_file_name(std::string_view node, std::string_view board);

} // namespace fathom::vfpga
