// Tells what an FPGA image is and which shell it needs: AMD's xclbin, and Intel's aocx.
#pragma once

#include "common/error.hpp"
#include "gres/board.hpp"

#include <string>
#include <string_view>

namespace fathom::vfpga {

inline constexpr std::size_t longest_image_id = 40;

struct Image {
    std::string id;        // in hexadecimal digits; equal ids need no reprogramming
    std::string shell;     // may be empty
    std::string interface; // what the driver compares, where the format has it
};

// Only headers are read, so the time does not grow with the bitstream.
Result<Image> parse_image(std::string_view bytes);
Result<Image> read_image(const Path& path);

// A board that declares no shell takes any image.
Status check_fit(const Image& image, const Board& board);

// The hint that travels with a job, under this name. Its sender is the user.
inline constexpr const char* image_hint = "FATHOM_VFPGA_IMAGE";
std::string to_hint(const Image& image);
Image image_from_hint(std::string_view hint);

} // namespace fathom::vfpga
