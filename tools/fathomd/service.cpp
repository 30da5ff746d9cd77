// The list of fathomd's services, and its log.
#include "tools/fathomd/service.hpp"

#include <condition_variable>
#include <cstdio>
#include <mutex>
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

Status each_second(const std::stop_token& stop, const std::function<Status()>& look) {
    Status looked;
    while (!stop.stop_requested() && (looked = look())) {
        pause_for(stop, Seconds(1));
    }
    return looked;
}

void pause_for(const std::stop_token& stop, std::chrono::milliseconds length) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
}

void log(std::string_view message) {
    // Not fmt::print, which throws when the log's disk is full.
    std::fputs(fmt::format("fathomd: {}\n", message).c_str(), stderr);
}

} // namespace fathom::daemon
