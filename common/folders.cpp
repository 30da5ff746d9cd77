// Making and listing the folders of the spool and the store.
#include "common/folders.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace fathom {

Status make_folder(const Path& folder, mode_t mode) {
    const bool made = ::mkdir(folder.c_str(), mode) == 0;
    if (made ? ::chmod(folder.c_str(), mode) != 0 : errno != EEXIST) {
        return fail_errno("cannot create {}", folder.native());
    }
    return {};
}

Status give(uid_t owner, gid_t group, const Path& path, mode_t mode) {
    if (::lchown(path.c_str(), owner, group) != 0 || ::chmod(path.c_str(), mode) != 0) {
        return fail_errno("cannot set the owner of {}", path.native());
    }
    return {};
}

Status make_folder_of(uid_t owner, gid_t group, const Path& folder, mode_t mode) {
    return make_folder(folder, 0700).and_then([&] { return give(owner, group, folder, mode); });
}

bool is_held(const Descriptor& file) {
    return ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

Result<std::vector<std::string>> names_in(const Path& folder, std::size_t most) {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error);
         !error && entry != end(entry) && names.size() < most; entry.increment(error)) {
        if (std::string name = entry->path().filename(); !name.starts_with('.')) {
            names.push_back(std::move(name));
        }
    }
    if (error && error != std::errc::no_such_file_or_directory) {
        errno = error.value();
        return fail_errno("cannot list {}", folder.native());
    }
    std::ranges::sort(names);
    return names;
}

void remove_old_files(const Path& folder, std::chrono::seconds age, std::string_view prefix) {
    const auto long_ago = std::chrono::file_clock::now() - age;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        if (entry.path().filename().native().starts_with(prefix) &&
            entry.last_write_time(ignored) < long_ago) {
            ::unlink(entry.path().c_str());
        }
    }
}

void remove_old_drafts(const Path& folder) {
    remove_old_files(folder, std::chrono::hours(1), ".");
}

std::string host_name() {
    utsname system{};
    ::uname(&system);
    return system.nodename;
}

std::string unique_name() {
    const std::chrono::nanoseconds time = std::chrono::system_clock::now().time_since_epoch();
    return fmt::format("{:019}-{}", time.count(), ::gettid());
}

} // namespace fathom
