// Reading what a job left in its step's folder.
#include "common/spool/step_folder.hpp"

#include "common/folders.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace fathom {

std::vector<std::string> StepFolder::list(std::string_view prefix) const {
    constexpr std::size_t most_files = 65536;
    auto names = names_in(path, most_files).value_or(std::vector<std::string>());
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
    return names;
}

Result<Descriptor> StepFolder::open(std::string_view name) const {
    const Path file = path / Path(name).filename();
    auto opened = open_file(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (!opened) {
        return failure_of(opened);
    }
    // The owner matters, since a hard link could lead to a file that only fathomd may read.
    struct stat facts {};
    if (::fstat(opened->get(), &facts) != 0 || !S_ISREG(facts.st_mode) ||
        facts.st_uid != step.job.uid) {
        return fail("{} is not a plain file of the job's user", file.native());
    }
    return opened;
}

Result<std::string> StepFolder::read(std::string_view name, std::size_t limit) const {
    return open(name).and_then(
        [&](const Descriptor& file) { return read_all(file, limit, path / name); });
}

std::string StepFolder::link_text(std::string_view name, std::size_t limit) const {
    std::string text(limit, '\0');
    const ssize_t size = ::readlink((path / Path(name).filename()).c_str(), text.data(), limit);
    return text.substr(0, std::max<ssize_t>(size, 0));
}

} // namespace fathom
