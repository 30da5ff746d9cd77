// fathomd's three services for FPGA boards. They share only files, so that a slow sensor or store
// holds up no tenant.
#include "common/folder_watch.hpp"
#include "common/spool/backlog.hpp"
#include "gres/broker/broker.hpp"
#include "gres/broker/meter.hpp"
#include "gres/broker/publisher.hpp"
#include "gres/channel.hpp"
#include "gres/node/lease.hpp"
#include "gres/sysfs.hpp"
#include "tools/fathomd/job_space.hpp"
#include "tools/fathomd/privacy.hpp"
#include "tools/fathomd/service.hpp"
#include "tools/fathomd/store_access.hpp"

#include <memory>
#include <thread>

namespace fathom::daemon {
namespace {

using vfpga::Folders;

// Repeats `look` whenever slurmd or slurmstepd writes a file, and each second while it has work.
template <typename Look>
Status keep_looking(const Folders& folders, const std::stop_token& stop, Look look) {
    const FolderWatch watch(folders.tenants(), IN_MODIFY | IN_DELETE);
    while (!stop.stop_requested()) {
        const Result<bool> has_work = look();
        if (!has_work) {
            return failure_of(has_work);
        }
        // Steps come in bursts, and one look serves them all.
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        watch.await(stop, Seconds(*has_work ? 1 : 60));
    }
    return {};
}

Result<Work> prepare_broker(const Settings& settings, const Account&) {
    return Folders::make(settings).and_then([](const Folders& folders) {
        return vfpga::listen_at(folders.socket()).map([&](Descriptor socket) -> Work {
            return [folders, listener = std::make_shared<Descriptor>(std::move(socket))](
                       const std::stop_token& stop) {
                vfpga::run_broker(folders, *listener, stop);
                return Status();
            };
        });
    });
}

void report_use(Backlog& backlog, const Piece& piece) {
    if (const FpgaUse& use = *piece.board; use.bypassed) {
        log(fmt::format("job {} opened board {} of {} around the OpenCL layer", piece.job.job_id,
                        use.board, use.node));
    }
    backlog.add(piece);
}

Status run_meter(const Spool& spool, const Folders& folders, const std::stop_token& stop) {
    Backlog backlog;
    bool was_refused = false;
    const auto flush = [&] {
        const Status spooled = backlog.flush(spool);
        if (!std::exchange(was_refused, !spooled) && !spooled) {
            log(spooled.error().message);
        }
        if (const std::size_t lost = backlog.take_losses(); lost > 0) {
            log(fmt::format("lost the boards' use by {} jobs", lost));
        }
    };
    vfpga::Meter meter(folders, vfpga::real_sysfs, [&](const Piece& piece) {
        report_use(backlog, piece);
        flush();
    });
    return keep_looking(folders, stop, [&] {
        flush();
        return meter.look(vfpga::WallTime::clock::now()) || backlog.size() > 0;
    });
}

Result<Work> prepare_meter(const Settings& settings, const Account&) {
    return Folders::make(settings).map([&](const Folders& folders) -> Work {
        bound_job_space(folders.pages(), "size=16m", ".page");
        vfpga::migrate_pages(folders).or_else([](const Error& error) { log(error.message); });
        return std::bind_front(run_meter, Spool(settings.spool), folders);
    });
}

Status run_publisher(const Folders& folders, const std::stop_token& stop) {
    vfpga::Publisher publisher(folders, vfpga::real_sysfs, log);
    return keep_looking(folders, stop, [&]() -> Result<bool> {
        bool has_boards = false;
        if (vfpga::read_announcements(folders).empty()) {
            return has_boards;
        }
        const auto publish = [&](const Store& store) {
            using enum vfpga::Audience;
            return publisher.publish(store.top(), are_jobs_private(store) ? admins : everybody)
                .map([&](bool has_some) { has_boards = has_some; });
        };
        return with_store(publish).map([&] { return has_boards; });
    });
}

Result<Work> prepare_publisher(const Settings& settings, const Account&) {
    return Folders::make(settings).map(
        [](const Folders& folders) -> Work { return std::bind_front(run_publisher, folders); });
}

const Registration broker({"board broker", prepare_broker});
const Registration meter({"board meter", prepare_meter});
const Registration publisher({"board watch", prepare_publisher});

} // namespace
} // namespace fathom::daemon
