#include "tools/sfathom/export/snapshot.hpp"

#include "common/json.hpp"
#include "select/text/lines.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

namespace fathom::snapshot {

FATHOM_FIELDS(Manifest, it.cluster, it.slurm_release, it.begin, it.end, it.mode, it.problem,
              it.ordered, it.on_since, it.unrecorded, it.gaps, it.files)

namespace {

constexpr JsonFormat export_format{"fathom-export", 1};
constexpr std::string_view manifest_file = "export.json";
constexpr std::size_t largest_manifest = 1 << 20;

} // namespace

Status check_vacant(const Path& folder) {
    std::error_code error;
    if (!exists(symlink_status(folder, error))) {
        const Path whole = absolute(folder / "", error).parent_path();
        return is_directory(whole.parent_path(), error)
                   ? Status()
                   : fail("there is no folder to make '{}' in", folder.native());
    }
    if (!is_directory(folder, error) || !is_empty(folder, error)) {
        return fail("{} exists and is no empty folder: name a new one", folder.native());
    }
    return {};
}

Status save(const Snapshot& snapshot, const Path& folder) {
    std::vector<Path> made;
    if (::mkdir(folder.c_str(), 0700) == 0) {
        made.push_back(folder);
    } else if (errno != EEXIST) {
        return fail_errno("cannot make {}", folder.native());
    }
    const auto write = [&](std::string_view name, std::string_view text) {
        return open_file(folder / name, O_WRONLY | O_CREAT | O_EXCL, 0600)
            .and_then([&](const Descriptor& file) {
                return write_all(file, text, made.emplace_back(folder / name));
            });
    };
    Manifest manifest = snapshot.manifest;
    Status status;
    for (const auto& [name, text] : snapshot.files) {
        if (status && !text.empty()) {
            status = write(manifest.files.emplace_back(name), text);
        }
    }
    // Last, so that a folder which has it is whole.
    status = status.and_then([&] { return write(manifest_file, export_format.write(manifest)); });
    for (std::error_code ignored; !status && !made.empty(); made.pop_back()) {
        std::filesystem::remove(made.back(), ignored);
    }
    return status;
}

bool is_saved_file(const Path& file) {
    return std::ranges::count(std::array{manifest_file, conf_file, reservations_file,
                                         associations_file, qos_file, usage_file, jobs_file,
                                         model_file},
                              file.filename().native()) > 0;
}

Result<Folder> open_folder(const Path& folder) {
    const Path path = folder / manifest_file;
    const auto text = read_file(path, largest_manifest);
    if (!text) {
        return fail("{} is not a whole folder from sfathom export: {}", folder.native(),
                    text.error().message);
    }
    auto manifest = export_format.read<Manifest>(*text);
    if (!manifest) {
        return fail("{}: {}", path.native(), manifest.error().message);
    }
    if (manifest->end <= manifest->begin || manifest->begin <= Timestamp()) {
        return fail("{}: it lacks a begin before an end", path.native());
    }
    if (std::ranges::count(std::array{"absent", "off", "advise", "on"}, manifest->mode) == 0) {
        return fail("{}: the mode is {}, and not absent, off, advise or on", path.native(),
                    select::excerpt(manifest->mode));
    }
    Folder opened{std::move(*manifest), {.slurm_conf = folder / conf_file}, folder / jobs_file};
    const auto has = [&](std::string_view name) {
        return std::ranges::count(opened.manifest.files, name) > 0;
    };
    for (const auto name : {associations_file, qos_file, usage_file, reservations_file}) {
        if (has(name)) {
            opened.site.dumps.push_back(folder / name);
        }
    }
    opened.model = has(model_file) ? folder / model_file : Path();
    return opened;
}

} // namespace fathom::snapshot
