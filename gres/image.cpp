// Tells what an FPGA image is and which shell it needs.
#include "gres/image.hpp"

#include <elf.h>
#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>

namespace fathom::vfpga {
namespace {

constexpr std::size_t longest_name = 128;
constexpr std::size_t largest_table = std::size_t{4} << 20;

// An image in memory or in a file. What lies past its end reads as missing.
struct Source {
    std::uint64_t size;
    std::function<std::string(std::uint64_t offset, std::size_t count)> fetch;

    [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t count) const {
        return offset <= size && count <= size - offset;
    }
    [[nodiscard]] std::string bytes(std::uint64_t offset, std::uint64_t count) const {
        return holds(offset, count) && count <= largest_table ? fetch(offset, count) : "";
    }
};

template <typename Value>
Value value_at(std::string_view bytes, std::size_t offset) {
    Value value{};
    if (offset <= bytes.size() && sizeof value <= bytes.size() - offset) {
        std::memcpy(&value, bytes.data() + offset, sizeof value);
    }
    return value;
}

// Names end up in messages, so they stop at the first byte that is not plain text.
std::string name_at(std::string_view bytes, std::size_t offset, std::size_t limit = longest_name) {
    const auto text = bytes.substr(std::min(offset, bytes.size()), limit);
    return {text.begin(), std::ranges::find_if(text, [](char c) { return c <= ' ' || c > '~'; })};
}

bool is_image_id(std::string_view id) {
    return id.size() <= longest_image_id && id.find_first_not_of('0') != std::string_view::npos &&
           id.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// The first property of that name in a flattened device tree.
std::string tree_property(std::string_view tree, std::string_view name) {
    enum : std::uint32_t { begin_node = 1, end_node, property, nothing };
    const auto word = [&](std::size_t offset) -> std::size_t {
        return be32toh(value_at<std::uint32_t>(tree, offset));
    };
    for (std::size_t place = word(8); place < tree.size(); place = (place + 3) / 4 * 4) {
        const auto token = word(place);
        place += 4;
        if (token == begin_node) {
            place = std::min(tree.find('\0', place), tree.size()) + 1;
        } else if (token == property) {
            if (name_at(tree, word(12) + word(place + 4)) == name) {
                return name_at(tree, place + 8);
            }
            place += 8 + word(place);
        } else if (token != end_node && token != nothing) {
            break;
        }
    }
    return "";
}

// The offsets are those of struct axlf in XRT's xclbin.h.
Result<Image> parse_xclbin(const Source& source) {
    constexpr std::size_t header_size = 456;
    constexpr std::size_t entry_size = 40;
    constexpr std::uint32_t partition_metadata = 20;
    const std::string header = source.bytes(0, header_size);
    const auto length = value_at<std::uint64_t>(header, 304);
    if (header.empty() || length > source.size) {
        return fail("it is cut short: {} of {} bytes", source.size, std::max(length, header_size));
    }
    Image image{.shell = name_at(header, 352, 64)};
    for (const unsigned char byte : header.substr(416, 16)) {
        image.id += fmt::format("{:02x}", byte);
    }
    // The driver knows a shell of one partition by its time stamp, and others by an interface id.
    if (const auto stamp = value_at<std::uint64_t>(header, 320); stamp != 0) {
        image.interface = fmt::format("{:x}", stamp);
    }
    const auto sections = value_at<std::uint32_t>(header, 448);
    const std::string table = source.bytes(header_size, std::uint64_t{sections} * entry_size);
    if (table.size() != std::uint64_t{sections} * entry_size || length < header_size) {
        return fail("it is damaged: its table of sections does not fit in it");
    }
    std::string tree;
    for (std::size_t entry = 0; entry < table.size(); entry += entry_size) {
        const auto offset = value_at<std::uint64_t>(table, entry + 24);
        const auto size = value_at<std::uint64_t>(table, entry + 32);
        if (offset > length || size > length - offset) {
            return fail("it is damaged: section {} lies outside it", entry / entry_size);
        }
        if (value_at<std::uint32_t>(table, entry) == partition_metadata && tree.empty()) {
            tree = source.bytes(offset, size);
        }
    }
    if (const std::string id = tree_property(tree, "interface_uuid"); !id.empty()) {
        image.interface = lowercase(id);
    }
    return image;
}

template <typename Header, typename Section>
Result<Image> parse_aocx(const Source& source) {
    const auto header = value_at<Header>(source.bytes(0, sizeof(Header)), 0);
    const std::string table = source.bytes(header.e_shoff, header.e_shnum * sizeof(Section));
    if (table.empty()) {
        return fail("it is cut short or damaged: its table of sections is missing");
    }
    const auto name_table = value_at<Section>(table, header.e_shstrndx * sizeof(Section));
    const std::string names = source.bytes(name_table.sh_offset, name_table.sh_size);
    Image image;
    for (std::size_t entry = 0; entry < table.size(); entry += sizeof(Section)) {
        const auto section = value_at<Section>(table, entry);
        if (section.sh_type != SHT_NOBITS && !source.holds(section.sh_offset, section.sh_size)) {
            return fail("it is damaged: section {} lies outside it", entry / sizeof(Section));
        }
        const auto text = [&](std::uint64_t limit) {
            const auto size = std::min<std::uint64_t>(section.sh_size, limit);
            return name_at(source.bytes(section.sh_offset, size), 0);
        };
        if (const std::string name = name_at(names, section.sh_name); name == ".acl.rand_hash") {
            image.id = lowercase(text(longest_image_id));
        } else if (name == ".acl.board") {
            image.shell = text(longest_name);
        }
    }
    if (image.id.empty()) {
        return fail("it is an ELF file, but no aocx: it has no section .acl.rand_hash");
    }
    return image;
}

Result<Image> parse_source(const Source& source) {
    using namespace std::string_view_literals;
    const std::string magic = source.bytes(0, 8);
    Result<Image> image = fail("it is neither an xclbin nor an aocx file");
    if (magic == "xclbin2\0"sv) {
        image = parse_xclbin(source);
    } else if (magic.starts_with(ELFMAG)) {
        image = magic[EI_CLASS] == ELFCLASS32 ? parse_aocx<Elf32_Ehdr, Elf32_Shdr>(source)
                                              : parse_aocx<Elf64_Ehdr, Elf64_Shdr>(source);
    }
    if (image && !is_image_id(image->id)) {
        return fail("it is damaged: it has no identity");
    }
    return image;
}

// Older tools write xilinx:u200:xdma:201830.2 for xilinx_u200_xdma_201830_2.
std::string plain_shell(std::string_view shell) {
    std::string name = lowercase(shell);
    std::ranges::replace_if(
        name, [](char letter) { return letter == ':' || letter == '.' || letter == '-'; }, '_');
    return name;
}

} // namespace

Result<Image> parse_image(std::string_view bytes) {
    return parse_source({bytes.size(), [&](std::uint64_t offset, std::size_t count) {
                             return std::string(bytes.substr(offset, count));
                         }});
}

Result<Image> read_image(const Path& path) {
    const auto file = open_file(path, O_RDONLY | O_NONBLOCK);
    if (!file) {
        return failure_of(file);
    }
    struct stat facts {};
    if (::fstat(file->get(), &facts) != 0 || !S_ISREG(facts.st_mode)) {
        return fail("{} is not a file", path.native());
    }
    const auto fetch = [&](std::uint64_t offset, std::size_t count) {
        std::string bytes(count, '\0');
        const auto read = ::pread(file->get(), bytes.data(), count, static_cast<off_t>(offset));
        return read == static_cast<ssize_t>(count) ? bytes : "";
    };
    return parse_source({static_cast<std::uint64_t>(facts.st_size), fetch})
        .map_error([&](const Error& error) {
            return Error{fmt::format("cannot use {}: {}", path.native(), error.message)};
        });
}

Status check_fit(const Image& image, const Board& board) {
    // A shell and the platform that images are built against can differ in name, so ids decide.
    if (!image.interface.empty() && !board.interfaces.empty()) {
        const auto offered = split(board.interfaces, "+");
        if (std::ranges::none_of(
                offered, [&](auto id) { return equal_ignoring_case(id, image.interface); })) {
            return fail("the image is for the shell {} (interface {}), but board {} has {} ({})",
                        image.shell, image.interface, board.name, board.shell, board.interfaces);
        }
    } else if (!image.shell.empty() && !board.shell.empty() &&
               plain_shell(image.shell) != plain_shell(board.shell)) {
        return fail("the image is for the shell {}, but board {} has {}", image.shell, board.name,
                    board.shell);
    }
    return {};
}

std::string to_hint(const Image& image) {
    return Words()
        .add("id", image.id)
        .add("shell", image.shell)
        .add("interface", image.interface)
        .line();
}

Image image_from_hint(std::string_view hint) {
    const Words words(hint.substr(0, 8 * longest_name));
    if (!is_image_id(words.text("id"))) {
        return {};
    }
    return {words.text("id"), name_at(words.text("shell"), 0), name_at(words.text("interface"), 0)};
}

} // namespace fathom::vfpga
