// The files through which slurmd, slurmstepd and fathomd meet on a host.
#include "gres/node/folders.hpp"

#include "common/folders.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace fathom::vfpga {

Result<Folders> Folders::make(const Settings& settings) {
    const auto service = find_account(settings.user);
    if (!service) {
        return fail("{}; create it, or set fathom_user", service.error().message);
    }
    Folders folders;
    folders.top_ = settings.spool / "vfpga";
    folders.service_ = *service;
    const auto make_own = [&](const Path& folder, mode_t mode) {
        return make_folder_of(service->uid, service->gid, folder, mode);
    };
    // Jobs can reach their own pages, but cannot list the others.
    return make_folder(settings.spool, 0755)
        .and_then([&] { return make_folder(folders.top_, 0755); })
        .and_then([&] { return make_own(folders.tenants(), 0711); })
        .and_then([&] { return make_own(folders.pages(), 0711); })
        .and_then([&] { return make_own(folders.memory(), 0700); })
        .map([&] { return folders; });
}

std::vector<Path> Folders::list(std::string_view extension) const {
    std::vector<Path> paths;
    for (const std::string& name : names_in(tenants()).value_or(std::vector<std::string>())) {
        if (name.ends_with(extension)) {
            paths.push_back(tenants() / name);
        }
    }
    return paths;
}

Result<Descriptor> Folders::lock() const {
    auto folder = open_file(tenants(), O_RDONLY | O_DIRECTORY);
    if (folder && TEMP_FAILURE_RETRY(::flock(folder->get(), LOCK_EX)) != 0) {
        return fail_errno("cannot lock {}", tenants().native());
    }
    return folder;
}

Result<Descriptor> Folders::create_held(const Path& path, std::string_view text) const {
    ::unlink(path.c_str());
    auto file = open_file(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
    if (!file) {
        return file;
    }
    // Locked before it is written, so that nobody reads it and takes it for abandoned.
    if (TEMP_FAILURE_RETRY(::flock(file->get(), LOCK_EX)) != 0 ||
        ::fchown(file->get(), service_.uid, service_.gid) != 0) {
        return fail_errno("cannot take {}", path.native());
    }
    if (const Status written = write_all(*file, text, path); !written) {
        ::unlink(path.c_str());
        return failure_of(written);
    }
    return file;
}

Result<Descriptor> announce(const Folders& folders, const std::string& node,
                            std::span<const Board> boards) {
    return folders.create_held(folders.tenants() / (node + ".boards"),
                               to_document(to_lines(boards)));
}

bool has_announced(const Settings& settings, const std::string& node) {
    return ::access((settings.spool / "vfpga/tenants" / (node + ".boards")).c_str(), F_OK) == 0;
}

std::vector<Announcement> read_announcements(const Folders& folders) {
    std::vector<Announcement> announcements;
    for (const Path& path : folders.list(".boards")) {
        const auto file = open_file(path, O_RDONLY);
        auto boards =
            file.and_then([&](const Descriptor& open) { return read_document(open, path); })
                .and_then(boards_from);
        if (boards) {
            announcements.push_back({path.stem(), std::move(*boards), is_held(*file)});
        }
    }
    return announcements;
}

} // namespace fathom::vfpga
