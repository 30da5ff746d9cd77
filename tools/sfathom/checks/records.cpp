// sfathom check: can records reach the store from this host, and are they private there?
#include "common/access.hpp"
#include "common/folders.hpp"
#include "common/spool/spool.hpp"
#include "common/store/claim.hpp"
#include "tools/sfathom/checks/check.hpp"
#include "tools/sfathom/checks/patience.hpp"
#include "tools/sfathom/running_conf.hpp"
#include "tools/wording/wording.hpp"

#include <grp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

namespace fathom::cli {
namespace {

using Findings = std::vector<Finding>;

// How long the oldest file has waited, if that is too long. Only admins can tell.
std::optional<std::string> overdue(const Path& folder) {
    const auto names = names_in(folder);
    struct stat oldest {};
    if (!names || names->empty() || ::stat((folder / names->front()).c_str(), &oldest) != 0) {
        return std::nullopt;
    }
    const Seconds age = now() - Timestamp(Seconds(oldest.st_mtime));
    return age > std::chrono::minutes(1) ? std::optional(format_span(age)) : std::nullopt;
}

bool is_claimed(const Settings& settings) {
    const auto claim = read_claim(settings.spool);
    return claim && claim->path == settings.store;
}

// Only for a host that writes there: a login node may well mount it read-only.
std::optional<std::string_view> why_unwritable(const Settings& settings) {
    struct statvfs facts {};
    if (!is_claimed(settings) || ::statvfs(settings.store.c_str(), &facts) != 0) {
        return std::nullopt;
    }
    if ((facts.f_flag & ST_RDONLY) != 0) {
        return "read-only";
    }
    // A file system without a limit reports a total of 0.
    const bool is_full =
        (facts.f_blocks > 0 && facts.f_bavail == 0) || (facts.f_files > 0 && facts.f_favail == 0);
    return is_full ? std::optional("full") : std::nullopt;
}

void check_store(const Site& site, Findings& findings) {
    const Settings& settings = site.settings;
    const Store store(settings.store);
    const std::string& top = store.top().native();
    const auto service = find_account(settings.user);
    const auto make_it = fmt::format("install -d -m 755 -o {0} -g {0} {1}", settings.user, top);
    struct stat facts {};
    const bool exists = ::stat(top.c_str(), &facts) == 0;
    if (!site.store && (is_claimed(settings) || site.store.error().code != 0)) {
        findings.push_back({Verdict::broken, site.store.error().message,
                            "Mount the cluster's store; records wait meanwhile. If this folder is "
                            "meant to replace it, run sfathom adopt on the SlurmctldHost"});
    } else if (!exists) {
        findings.push_back({service ? Verdict::broken : Verdict::unused,
                            fmt::format("the store {} does not exist on this host", top),
                            "Mount it, or on a folder that all hosts share: " + make_it});
    } else if (service && facts.st_uid != service->uid && facts.st_uid != 0) {
        findings.push_back({Verdict::broken,
                            fmt::format("{} belongs to uid {}, and on this host {} has uid {}", top,
                                        facts.st_uid, settings.user, service->uid),
                            fmt::format("Give {} the same uid on all hosts, and make it the owner",
                                        settings.user)});
    } else if ((service && facts.st_uid != service->uid) ||
               (facts.st_mode & (S_IWOTH | S_IWGRP | S_IXOTH)) != S_IXOTH) {
        findings.push_back(
            {Verdict::broken,
             fmt::format("{} must be open to all, and writable by {} alone", top, settings.user),
             make_it});
    } else if (!site.store) {
        findings.push_back(
            {Verdict::broken, site.store.error().message,
             "Give all hosts the same store, and start fathomd on the SlurmctldHost"});
    } else if (const auto why = why_unwritable(settings)) {
        findings.push_back({Verdict::broken, fmt::format("the store {} is {}", top, *why),
                            "See to its file system; records wait meanwhile"});
    } else if (!std::filesystem::exists(store.identity())) {
        findings.push_back(
            {Verdict::warning,
             fmt::format("{} has no identity, so upgraded nodes keep their records", top),
             "Upgrade and restart fathomd on the SlurmctldHost"});
    } else if (const auto age = overdue(store.incoming())) {
        findings.push_back(
            {Verdict::broken, fmt::format("records have waited {} to be merged", *age),
             "See to fathomd on the SlurmctldHost, and give all hosts the same store"});
    } else if (const auto stuck = names_in(store.deferred(), 1); stuck && !stuck->empty()) {
        findings.push_back(
            {Verdict::broken,
             fmt::format("records in {} could not be merged", store.deferred().native()),
             "The log of fathomd on the SlurmctldHost says why"});
    } else if (!has_posix_acls(store.top()) && !has_nfs4_acls(store.top())) {
        findings.push_back(
            {Verdict::warning,
             fmt::format("{} has neither POSIX nor NFSv4 ACLs, so only admins can read records",
                         top),
             "Mount it with ACLs, or set fathom_store to a file system that has them"});
    }
}

void check_group(const Settings& settings, Findings& findings) {
    const auto service = find_account(settings.user);
    const group* own = service ? ::getgrgid(service->gid) : nullptr;
    if (own != nullptr && own->gr_name != settings.user) {
        findings.push_back(
            {Verdict::warning,
             fmt::format("every member of the group {} can read all records", own->gr_name),
             fmt::format("Give {} a primary group of its own", settings.user)});
    }
}

// A login node has no spool, and needs none.
void check_spool(const Settings& settings, Findings& findings) {
    const Spool spool(settings.spool);
    if (const auto age = overdue(spool.pieces())) {
        findings.push_back(
            {Verdict::broken,
             fmt::format("records have waited {} in {}", *age, spool.pieces().native()),
             "Start fathomd on this host, or see its log for why it cannot reach the store"});
    }
    if (!has_posix_acls(spool.steps())) {
        findings.push_back({Verdict::broken,
                            fmt::format("{} has no POSIX ACLs, so no step can be profiled",
                                        settings.spool.native()),
                            "Set fathom_spool to a local file system that has them"});
    }
}

// Whether a plugin makes records, or a fathomd has begun to keep them.
bool is_in_use(const Site& site) {
    const auto lines = spank_lines(site);
    return loads_fathom(site.conf.value_of("PluginDir")) || (lines && !lines->empty()) ||
           site.store || site.store.error().code != 0 || is_claimed(site.settings);
}

Result<Findings> findings_on_store(const Site& site) {
    if (!site.store && site.store.error().code == ETIMEDOUT) {
        return failure_of(site.store);
    }
    return unless_hung(site.settings.store, [site]() -> Result<Findings> {
        Findings findings;
        check_store(site, findings);
        return findings;
    });
}

Findings check_records(const Site& site) {
    if (!is_in_use(site)) {
        return {{Verdict::unused, "no records are kept",
                 "Start fathomd on the controllers and the compute nodes"}};
    }
    const auto on_store = findings_on_store(site);
    Findings findings = on_store ? *on_store
                                 : Findings{{Verdict::broken, on_store.error().message,
                                             "See to its file server; records wait meanwhile"}};
    check_group(site.settings, findings);
    check_spool(site.settings, findings);
    if (findings.empty()) {
        findings.push_back(
            {Verdict::good, fmt::format("records are kept in {}", site.settings.store.native())});
    }
    return findings;
}

const CheckRegistration records_check({"records", check_records});

} // namespace
} // namespace fathom::cli
