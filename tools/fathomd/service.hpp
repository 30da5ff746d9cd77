// A service of fathomd: one thread that works until it is asked to stop.
#pragma once

#include "common/account.hpp"
#include "common/error.hpp"
#include "common/settings.hpp"

#include <functional>
#include <span>
#include <stop_token>
#include <string_view>

namespace fathom::daemon {

// What a service does once fathomd has become the service account. After an error it is called
// again, a moment later.
using Work = std::function<Status(const std::stop_token&)>;

struct Service {
    std::string_view name;
    // Runs first, with the rights that fathomd was started with (root's, under systemd). The
    // spool's top folder exists, and only root can write there.
    Result<Work> (*prepare)(const Settings&, const Account& service_account);
};

// Each service's file defines one of these, and so adds itself to fathomd.
struct Registration {
    explicit Registration(const Service& service);
};

std::span<const Service> services();

// For a service that has nothing to do on this host.
inline Status no_work(const std::stop_token& /*stop*/) {
    return {};
}

// Repeats `look` until it fails or a stop is requested.
Status each_second(const std::stop_token& stop, const std::function<Status()>& look);

// Sleeps, but not past a request to stop.
void pause_for(const std::stop_token& stop, std::chrono::milliseconds length);

// The code of an error that a service passes on, and that needs no second line in the log.
inline constexpr int already_logged = -1;

// One line on standard error.
void log(std::string_view message);

} // namespace fathom::daemon
