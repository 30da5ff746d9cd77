// A lease: slurmstepd's word that a step holds slots of a board.
#include "gres/node/lease.hpp"

#include "common/folders.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace fathom::vfpga {
namespace {

using Microseconds = std::chrono::microseconds;

std::int64_t ticks_of(WallTime time) {
    return std::chrono::floor<Microseconds>(time.time_since_epoch()).count();
}

WallTime time_in(const Words& words, std::string_view key) {
    return WallTime(Microseconds(words.number<std::int64_t>(key)));
}

// Notes follow the first two lines as the step goes on.
std::optional<Lease> read_lease(const Path& path) {
    const auto file = open_file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    const auto lines =
        file.and_then([&](const Descriptor& open) { return read_document(open, path); });
    const auto board = lines && lines->size() >= 2 ? board_from(lines->front()) : fail("short");
    if (!board) {
        return std::nullopt;
    }
    const Words& words = lines->at(1);
    Lease lease{.node = words.text("node"),
                .job = {words.number<std::uint32_t>("job"), words.number<std::uint32_t>("restarts"),
                        words.number<std::uint32_t>("uid")},
                .step_id = words.number<std::uint32_t>("step"),
                .account = words.text("account"),
                .session = words.number<pid_t>("session"),
                .cgroup = words.text("cgroup"),
                .board = *board,
                .slots = words.number<Slots>("slots") & board->all_slots(),
                .image = words.text("image"),
                .began = time_in(words, "began"),
                .path = path};
    for (const Words& note : std::span(*lines).subspan(2)) {
        if (note.text("ended").empty()) {
            lease.bypassed_by = note.text("bypassed");
        } else {
            lease.ended = time_in(note, "ended");
        }
    }
    if (!lease.ended && !is_held(*file)) {
        lease.ended = WallTime::clock::now(); // slurmstepd was killed
    }
    return lease.slots == 0 ? std::nullopt : std::optional(lease);
}

} // namespace

std::vector<Lease> read_leases(const Folders& folders) {
    std::vector<Lease> leases;
    for (const Path& path : folders.list(".lease")) {
        if (auto lease = read_lease(path)) {
            leases.push_back(std::move(*lease));
        }
    }
    return leases;
}

Result<HeldLease> HeldLease::create(const Folders& folders, const Lease& lease) {
    const std::array lines{to_words(lease.board), Words()
                                                      .add("node", lease.node)
                                                      .add("job", lease.job.job_id)
                                                      .add("restarts", lease.job.restarts)
                                                      .add("uid", lease.job.uid)
                                                      .add("step", lease.step_id)
                                                      .add("account", lease.account)
                                                      .add("session", lease.session)
                                                      .add("cgroup", lease.cgroup)
                                                      .add("slots", lease.slots)
                                                      .add("image", lease.image)
                                                      .add("began", ticks_of(lease.began))};
    // Slurm's step ids start again when it requeues a job, and the earlier run's may still be here.
    const auto name = fmt::format("{}.{}.{}.{}.lease", lease.node, lease.job.job_id, lease.step_id,
                                  ticks_of(lease.began));
    return folders.create_held(folders.tenants() / name, to_document(lines))
        .map([](Descriptor file) {
            HeldLease held;
            held.file_ = std::move(file);
            return held;
        });
}

void HeldLease::note_bypass(std::string_view program) const {
    write_all(file_, Words().add("bypassed", program).line() + ';', {});
}

void HeldLease::note_end() const {
    write_all(file_, Words().add("ended", ticks_of(WallTime::clock::now())).line() + ';', {});
}

Slots Tenancy::slots() const {
    Slots all = 0;
    for (const Lease& lease : leases) {
        all |= lease.slots;
    }
    return all;
}

bool Tenancy::has_ended() const {
    return std::ranges::all_of(leases, [](const Lease& lease) { return lease.ended.has_value(); });
}

std::vector<Tenancy> read_tenancies(const Folders& folders) {
    std::map<Path, Tenancy> by_page;
    for (Lease& lease : read_leases(folders)) {
        Tenancy& tenancy = by_page[page_path(folders, lease)];
        tenancy.leases.push_back(std::move(lease));
    }
    std::vector<Tenancy> tenancies;
    tenancies.reserve(by_page.size());
    for (auto& entry : by_page) {
        tenancies.push_back(std::move(entry.second));
    }
    return tenancies;
}

Path page_path(const Folders& folders, const Lease& lease) {
    return folders.pages() / fmt::format("{}.{}.{}.{}.page", lease.node, lease.board.name,
                                         lease.job.job_id, lease.job.restarts);
}

Status migrate_pages(const Folders& folders) {
    for (const Lease& lease : read_leases(folders)) {
        const Path path = page_path(folders, lease);
        const Path old = folders.tenants() / path.filename();
        const auto from = open_file(old, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
        if (!from) {
            continue;
        }
        // The folder of pages is another file system.
        std::string page(sizeof(Page), '\0');
        std::ignore = ::pread(from->get(), page.data(), page.size(), 0);
        const Status moved =
            prepare_page(folders, lease)
                .and_then([&] { return open_file(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK); })
                .and_then([&](const Descriptor& to) { return write_all(to, page, path); });
        if (!moved) {
            return moved;
        }
        ::unlink(old.c_str());
    }
    return {};
}

Status prepare_page(const Folders& folders, const Lease& lease) {
    const Path path = page_path(folders, lease);
    Page page;
    std::size_t size = sizeof page;
    auto file = open_file(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file) {
        if (::fchown(file->get(), lease.job.uid, folders.service_account().gid) != 0 ||
            ::fchmod(file->get(), 0640) != 0) {
            return fail_errno("cannot give {} to the job", path.native());
        }
    } else {
        // Without O_NONBLOCK, a lease (in the sense of fcntl) of the job's would hold this up.
        file = open_file(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
        struct stat facts {};
        if (!file || ::fstat(file->get(), &facts) != 0 || facts.st_nlink != 1 ||
            facts.st_uid != lease.job.uid) {
            return fail("{} is not the job's page", path.native());
        }
        std::ignore = ::pread(file->get(), &page.slots, sizeof page.slots, 0);
        size = sizeof page.slots;
    }
    page.slots |= lease.slots;
    // Written in full, so that the job never faults on a block that a full disk cannot give.
    const Status written = write_all(*file, {reinterpret_cast<const char*>(&page), size}, path);
    // Another job may have filled the folder. Each of this one's processes then keeps its own page.
    return written || written.error().code == ENOSPC ? Status() : written;
}

Page read_page(const Folders& folders, const Lease& lease) {
    Page page;
    if (const auto file = open_file(page_path(folders, lease), O_RDONLY | O_NONBLOCK)) {
        std::ignore = ::pread(file->get(), &page, sizeof page, 0);
    }
    return page;
}

void remove_tenancy(const Folders& folders, const Tenancy& tenancy) {
    for (const Lease& lease : tenancy.leases) {
        ::unlink(lease.path.c_str());
    }
    ::unlink(page_path(folders, tenancy.first()).c_str());
}

} // namespace fathom::vfpga
