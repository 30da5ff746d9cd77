// A trained network as a file: a line with the format's version, the weights, and a checksum.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "select/mrsch/network.hpp"

namespace fathom::select::mrsch {

std::string encode_model(const Network& network);
Result<Network> decode_model(std::string_view bytes);

// An empty path stands for the model that ships with Fathom.
Result<Network> read_model(const Path& path);

} // namespace fathom::select::mrsch
