#include "select/mrsch/model.hpp"

#include "common/installation.hpp"
#include "common/text.hpp"

#include <zlib.h>

#include <bit>
#include <cmath>

namespace fathom::select::mrsch {
namespace {

// The version covers the shape of the network and the meaning of each of its inputs.
constexpr std::string_view signature = "fathom mrsch model ";
constexpr unsigned format_version = 1;
constexpr std::size_t word_size = 4;
constexpr std::size_t largest_file = 1 << 20;
constexpr float largest_weight = 1000;

// Words are little-endian on every machine.
void append_word(std::string& bytes, std::uint32_t word) {
    for (std::size_t byte = 0; byte < word_size; ++byte) {
        bytes += static_cast<char>(word >> (8 * byte));
    }
}

std::uint32_t take_word(std::string_view& bytes) {
    std::uint32_t word = 0;
    for (std::size_t byte = 0; byte < word_size; ++byte) {
        word |= std::uint32_t{static_cast<unsigned char>(bytes[byte])} << (8 * byte);
    }
    bytes.remove_prefix(word_size);
    return word;
}

std::uint32_t checksum(std::string_view bytes) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

} // namespace

std::string encode_model(const Network& network) {
    std::string bytes = fmt::format("{}{}\n", signature, format_version);
    for (const float weight : network.weights()) {
        append_word(bytes, std::bit_cast<std::uint32_t>(weight));
    }
    append_word(bytes, checksum(bytes));
    return bytes;
}

Result<Network> decode_model(std::string_view bytes) {
    auto [title, rest] = split_once(bytes, '\n');
    const auto version = title.starts_with(signature)
                             ? parse_number<unsigned>(title.substr(signature.size()))
                             : std::nullopt;
    if (!version) {
        return fail("it is not a model from sfathom train");
    }
    if (*version != format_version) {
        return fail("it has format {}, and this Fathom reads format {}", *version, format_version);
    }
    if (rest.size() != (Network::weight_count() + 1) * word_size) {
        return fail("it is damaged: it has the wrong size");
    }
    Network network;
    bool in_range = true;
    for (float& weight : network.weights()) {
        weight = std::bit_cast<float>(take_word(rest));
        in_range = in_range && std::abs(weight) <= largest_weight;
    }
    if (take_word(rest) != checksum(bytes.substr(0, bytes.size() - word_size))) {
        return fail("it is damaged: its checksum is wrong");
    }
    if (!in_range) {
        return fail("it is damaged: a weight is out of range");
    }
    return network;
}

Result<Network> read_model(const Path& path) {
    const Path file = path.empty() ? data_folder() / "mrsch.model" : path;
    const auto bytes = read_file(file, largest_file);
    if (!bytes) {
        return failure_of(bytes);
    }
    auto network = decode_model(*bytes);
    if (!network) {
        return fail("cannot use the model {}: {}. Restore it, or make one with sfathom train",
                    file.native(), network.error().message);
    }
    return network;
}

} // namespace fathom::select::mrsch
