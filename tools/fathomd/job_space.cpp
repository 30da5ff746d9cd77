// Keeps what jobs write in the spool off its file system.
#include "tools/fathomd/job_space.hpp"

#include "common/folders.hpp"
#include "tools/fathomd/service.hpp"

#include <sys/mount.h>
#include <sys/stat.h>

#include <algorithm>

namespace fathom::daemon {
namespace {

bool has_own_mounts() {
    std::error_code ignored;
    return !std::filesystem::equivalent("/proc/self/ns/mnt", "/proc/1/ns/mnt", ignored);
}

Status mount_on(const Path& folder, std::string_view limits, std::string_view sign_of_use) {
    struct stat own {};
    struct stat parent {};
    if (::stat(folder.c_str(), &own) != 0 || ::stat(folder.parent_path().c_str(), &parent) != 0) {
        return fail_errno("cannot look at it");
    }
    if (own.st_dev != parent.st_dev) {
        return {};
    }
    if (has_own_mounts()) {
        return fail(
            "jobs would not see a mount of fathomd's, which has a mount namespace of its own");
    }
    if (std::ranges::any_of(names_in(folder).value_or(std::vector<std::string>()),
                            [&](const std::string& name) { return name.ends_with(sign_of_use); })) {
        return fail("it is in use; restart fathomd when the node is idle");
    }
    const std::string options = fmt::format("{},uid={},gid={},mode={:o}", limits, own.st_uid,
                                            own.st_gid, own.st_mode & ALLPERMS);
    if (::mount("fathom", folder.c_str(), "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC,
                options.c_str()) != 0) {
        return fail_errno("cannot mount a tmpfs there");
    }
    return {};
}

} // namespace

void bound_job_space(const Path& folder, std::string_view limits, std::string_view sign_of_use) {
    if (const Status mounted = mount_on(folder, limits, sign_of_use); !mounted) {
        log(fmt::format("nothing bounds what jobs write in {}: {}", folder.native(),
                        mounted.error().message));
    }
}

} // namespace fathom::daemon
