// The store that this host's slurm.conf names, opened with the rights that the caller has there.
#include "tools/sfathom/report/site.hpp"

#include "common/account.hpp"
#include "common/escape.hpp"
#include "common/store/claim.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace fathom::report {

namespace {

Result<ParsedSettings> enter_site() {
    auto parsed = load_settings();
    if (!parsed) {
        return fail("{}; name the cluster's slurm.conf in SLURM_CONF", parsed.error().message);
    }
    const std::string& user = parsed->settings.user;
    const auto service = ::geteuid() == 0 ? find_account(user) : fail("");
    if (service && (::setegid(service->gid) != 0 || ::seteuid(service->uid) != 0)) {
        return fail_errno("cannot become fathom_user={}", user);
    }
    return parsed;
}

} // namespace

Result<SiteStore> open_site_store() {
    return enter_site().and_then([](const ParsedSettings& parsed) {
        std::ranges::for_each(parsed.problems, warn);
        return open_own_store(parsed.settings).map([&](const StoreFolder& folder) {
            return SiteStore{parsed.settings, Store(folder.path)};
        });
    });
}

Result<Settings> become_store_owner() {
    return enter_site().and_then([](const ParsedSettings& parsed) -> Result<Settings> {
        const std::string& user = parsed.settings.user;
        if (!parsed.problems.empty()) {
            return fail("{}; nothing was changed", parsed.problems.front());
        }
        if (const auto owner = find_account(user); !owner || owner->uid != ::geteuid()) {
            return fail("only root and fathom_user={} can change the store", user);
        }
        return parsed.settings;
    });
}

bool is_admin(const Store& store) {
    return ::faccessat(AT_FDCWD, store.open().c_str(), R_OK, AT_EACCESS) == 0 || errno != EACCES;
}

void warn(const std::string& message) {
    fmt::print(stderr, "sfathom: warning: {}\n", escape_terminal(message));
}

} // namespace fathom::report
