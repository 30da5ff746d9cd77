// What UCX knows of this node's network.
#include "spank/shmem/nics/ucx_ports.hpp"

#include "common/files.hpp"
#include "common/text.hpp"

#include <ucp/api/ucp.h>
#include <uct/api/uct.h>

#include <cstdio>
#include <cstdlib>
#include <set>

namespace fathom::shmem {
namespace {

template <typename Handle, auto release>
using Owner = std::unique_ptr<Handle, decltype([](Handle* handle) { release(handle); })>;

std::vector<uct_md_resource_desc_t> memory_domains(uct_component_h component) {
    uct_component_attr_t attributes{.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT};
    if (uct_component_query(component, &attributes) != UCS_OK) {
        return {};
    }
    std::vector<uct_md_resource_desc_t> domains(attributes.md_resource_count);
    attributes.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES;
    attributes.md_resources = domains.data();
    if (uct_component_query(component, &attributes) != UCS_OK) {
        return {};
    }
    return domains;
}

void add_network_devices(uct_component_h component, const char* domain_name,
                         std::set<std::string>& names) {
    uct_md_config_t* config = nullptr;
    if (uct_md_config_read(component, nullptr, nullptr, &config) != UCS_OK) {
        return;
    }
    const Owner<uct_md_config_t, uct_config_release> config_owner(config);
    uct_md_h domain = nullptr;
    if (uct_md_open(component, domain_name, config, &domain) != UCS_OK) {
        return;
    }
    const Owner<uct_md, uct_md_close> domain_owner(domain);
    uct_tl_resource_desc_t* resources = nullptr;
    unsigned count = 0;
    if (uct_md_query_tl_resources(domain, &resources, &count) != UCS_OK) {
        return;
    }
    const Owner<uct_tl_resource_desc_t, uct_release_tl_resource_list> list_owner(resources);
    for (const auto& resource : std::span(resources, count)) {
        if (resource.dev_type == UCT_DEVICE_TYPE_NET) {
            names.insert(resource.dev_name);
        }
    }
}

std::set<std::string> network_devices() {
    std::set<std::string> names;
    uct_component_h* components = nullptr;
    unsigned count = 0;
    if (uct_query_components(&components, &count) != UCS_OK) {
        return names;
    }
    const Owner<uct_component_h, uct_release_component_list> owner(components);
    for (uct_component_h component : std::span(components, count)) {
        for (const auto& domain : memory_domains(component)) {
            add_network_devices(component, domain.md_name, names);
        }
    }
    return names;
}

} // namespace

std::vector<Port> ucx_ports() {
    std::vector<Port> ports;
    for (const std::string& name : network_devices()) {
        const auto [device, number] = split_once(name, ':');
        const Path folder = Path("/sys/class/infiniband") / device / "ports" / number;
        // Such as "200 Gb/sec (4X HDR)". The devices of TCP have no such file.
        if (const auto rate = read_file(folder / "rate", 4096)) {
            ports.push_back({name, std::strtod(rate->c_str(), nullptr),
                             read_file(folder / "link_layer", 4096).value_or("")});
        }
    }
    return ports;
}

bool ucx_is_told_its_devices() {
    ucp_config_t* config = nullptr;
    if (ucp_config_read(nullptr, nullptr, &config) != UCS_OK) {
        return true;
    }
    const Owner<ucp_config_t, ucp_config_release> config_owner(config);
    // UCX has no call that returns one setting.
    char* text = nullptr;
    std::size_t size = 0;
    if (const Owner<std::FILE, std::fclose> stream{::open_memstream(&text, &size)}) {
        ucp_config_print(config, stream.get(), "", UCS_CONFIG_PRINT_CONFIG);
    }
    const Owner<char, std::free> text_owner(text);
    return std::string_view(text, size).find("UCX_NET_DEVICES=all\n") == std::string_view::npos;
}

} // namespace fathom::shmem
