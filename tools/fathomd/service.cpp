// The list of fathomd's services, and its log.
#include "tools/fathomd/service.hpp"

#include <cstdio>
#include <vector>

namespace fathom::daemon {
namespace {

std::vector<Service>& registered() {
    static std::vector<Service> list;
    return list;
}

} // namespace

Registration::Registration(const Service& service) {
    registered().push_back(service);
}

std::span<const Service> services() {
    return registered();
}

void log(std::string_view message) {
    // Not fmt::print, which throws when the log's disk is full.
    std::fputs(fmt::format("fathomd: {}\n", message).c_str(), stderr);
}

} // namespace fathom::daemon
