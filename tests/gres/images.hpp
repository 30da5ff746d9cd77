// Small FPGA images for tests. The xclbin is laid out by XRT's own header, and XRT loads it.
#pragma once

#include <elf.h>
#include <endian.h>
#include <xrt/xclbin.h>

#include <cstddef>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace fathom::test {

template <typename Value>
std::string bytes_of(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

// A flattened device tree: / { interfaces { @0 { interface_uuid = ... } } }
inline std::string interface_tree(const std::string& uuid) {
    const auto word = [](std::size_t value) { return bytes_of(htobe32(value)); };
    const auto padded = [](const std::string& text) {
        return text + std::string(4 - text.size() % 4, '\0');
    };
    const std::string nodes = word(1) + padded("") + word(1) + padded("interfaces") + word(1) +
                              padded("@0") + word(3) + word(uuid.size() + 1) + word(0) +
                              padded(uuid) + word(2) + word(2) + word(2) + word(9);
    const std::string names = padded("interface_uuid");
    return word(0xd00dfeed) + word(56 + nodes.size() + names.size()) + word(56) +
           word(56 + nodes.size()) + word(40) + word(17) + word(16) + word(0) + word(names.size()) +
           word(nodes.size()) + std::string(16, '\0') + nodes + names;
}

// It has one kernel, "work", with one buffer. Each byte of its UUID is `identity`.
inline std::string make_xclbin(unsigned char identity, const std::string& shell,
                               const std::string& interface = "") {
    mem_topology memory{1, {{.m_type = MEM_DDR4, .m_used = 1, .m_tag = "bank0"}}};
    memory.m_mem_data[0].m_size = 1 << 20;
    ip_layout units{1, {{.m_type = IP_KERNEL, .m_base_address = 0x10000, .m_name = "work:work_1"}}};
    const std::string description =
        R"(<project name="test"><platform><device><core name="region" target="bitstream">)"
        R"(<kernel name="work" language="c" workGroupSize="1" hwControlProtocol="ap_ctrl_hs">)"
        R"(<port name="M" mode="master" range="0xFFFFFFFF" dataWidth="32" portType="addressable"/>)"
        R"(<port name="S" mode="slave" range="0x1000" dataWidth="32" portType="addressable"/>)"
        R"(<arg name="data" addressQualifier="1" id="0" port="M" size="0x8" offset="0x10")"
        R"( hostOffset="0x0" hostSize="0x8" type="int*"/>)"
        R"(<instance name="work_1"><addrRemap base="0x10000" port="S"/></instance>)"
        R"(</kernel></core></device></platform></project>)";
    std::vector<std::pair<axlf_section_kind, std::string>> sections{
        {MEM_TOPOLOGY, bytes_of(memory)},
        {IP_LAYOUT, bytes_of(units)},
        {CONNECTIVITY, bytes_of(connectivity{1, {{0, 0, 0}}})},
        {EMBEDDED_METADATA, description}};
    if (!interface.empty()) {
        sections.emplace_back(PARTITION_METADATA, interface_tree(interface));
    }
    const std::size_t start =
        offsetof(axlf, m_sections) + sections.size() * sizeof(axlf_section_header);
    std::string table;
    std::string contents;
    for (const auto& [kind, content] : sections) {
        table += bytes_of(axlf_section_header{kind, "", start + contents.size(), content.size()});
        contents += content + std::string(7 - (content.size() + 7) % 8, '\0');
    }
    axlf top{.m_magic = "xclbin2", .m_signature_length = -1};
    top.m_header.m_length = start + contents.size();
    top.m_header.m_numSections = sections.size();
    shell.copy(reinterpret_cast<char*>(top.m_header.m_platformVBNV), 63);
    std::memset(top.m_header.uuid, identity, sizeof top.m_header.uuid);
    return bytes_of(top).substr(0, offsetof(axlf, m_sections)) + table + contents;
}

inline std::string make_aocx(const std::string& hash, const std::string& board) {
    using namespace std::string_literals;
    const std::string names = "\0.shstrtab\0.acl.rand_hash\0.acl.board\0"s;
    std::string contents;
    std::string table = bytes_of(Elf32_Shdr{});
    for (const auto& [name, content] : {std::pair(1U, names), {11U, hash}, {26U, board}}) {
        table += bytes_of(Elf32_Shdr{.sh_name = name,
                                     .sh_type = SHT_PROGBITS,
                                     .sh_offset = Elf32_Off(sizeof(Elf32_Ehdr) + contents.size()),
                                     .sh_size = Elf32_Word(content.size())});
        contents += content;
    }
    const Elf32_Ehdr header{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB},
                            .e_shoff = Elf32_Off(sizeof(Elf32_Ehdr) + contents.size()),
                            .e_shnum = 4,
                            .e_shstrndx = 1};
    return bytes_of(header) + contents + table;
}

} // namespace fathom::test
