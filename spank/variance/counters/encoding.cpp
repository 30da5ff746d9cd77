// PAPI knows which native events make up a preset, and libpfm how the kernel numbers those.
#include "spank/variance/counters/encoding.hpp"

#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>

#include <cmath>

namespace fathom::variance {
namespace {

std::optional<PlannedEvent> encode_native(const char* name, float weight) {
    perf_event_attr attributes{};
    pfm_perf_encode_arg_t request{.attr = &attributes, .size = sizeof request};
    // In user mode, unless the name says otherwise.
    if (pfm_initialize() != PFM_SUCCESS ||
        pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request) != PFM_SUCCESS) {
        return std::nullopt;
    }
    return PlannedEvent{
        .excluded = static_cast<std::uint8_t>(attributes.exclude_user * PlannedEvent::user |
                                              attributes.exclude_kernel * PlannedEvent::kernel |
                                              attributes.exclude_hv * PlannedEvent::hypervisor |
                                              attributes.exclude_host * PlannedEvent::host |
                                              attributes.exclude_guest * PlannedEvent::guest),
        .weight = static_cast<std::int32_t>(std::lround(weight * PlannedEvent::unit_weight)),
        .type = attributes.type,
        .config = {attributes.config, attributes.config1, attributes.config2}};
}

std::vector<PlannedEvent> encode_preset(const std::string& name, float scale) {
    static const bool has_papi = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
    int code = 0;
    PAPI_event_info_t preset{};
    if (!has_papi || PAPI_event_name_to_code(name.c_str(), &code) != PAPI_OK ||
        PAPI_get_event_info(code, &preset) != PAPI_OK) {
        return {};
    }
    const std::string_view formula = preset.derived;
    const bool subtracts = formula == "DERIVED_SUB";
    if (!subtracts && formula != "DERIVED_ADD" && formula != "NOT_DERIVED") {
        return {};
    }
    std::vector<PlannedEvent> terms;
    for (unsigned term = 0; term < preset.count; ++term) {
        const auto native =
            encode_native(preset.name[term], subtracts && term > 0 ? -scale : scale);
        if (!native) {
            return {};
        }
        terms.push_back(*native);
    }
    return terms;
}

} // namespace

std::vector<PlannedEvent> encode_event(const std::string& name, float scale) {
    constexpr std::string_view component = "perf_event:::";
    const std::size_t prefix = name.starts_with(component) ? component.size() : 0;
    if (const auto native = encode_native(name.c_str() + prefix, scale)) {
        return {*native};
    }
    // Starting PAPI starts all its components, so a missing native event must not lead to that.
    return name.starts_with("PAPI_") ? encode_preset(name, scale) : std::vector<PlannedEvent>();
}

} // namespace fathom::variance
