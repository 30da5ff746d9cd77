// fathomd's three services for FPGA boards. They share only files, so that a slow sensor or store
// holds up no tenant.
#include "common/folder_watch.hpp"
#include "common/record/spool.hpp"
#include "gres/broker/broker.hpp"
#include "gres/broker/meter.hpp"
#include "gres/broker/publisher.hpp"
#include "gres/channel.hpp"
#include "gres/sysfs.hpp"
#include "tools/fathomd/service.hpp"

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
        // A job that keeps writing to its page must not keep the service spinning.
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

void report_use(const Settings& settings, const RunKey& job, const FpgaUse& use) {
    if (use.bypassed) {
        log(fmt::format("job {} opened board {} of {} around the OpenCL layer", job.job_id,
                        use.board, use.node));
    }
    if (const Status spooled = spool_board_use(settings, job, use); !spooled) {
        log(spooled.error().message);
    }
}

Status run_meter(const Settings& settings, const Folders& folders, const std::stop_token& stop) {
    vfpga::Meter meter(folders, vfpga::real_sysfs, std::bind_front(report_use, settings));
    return keep_looking(folders, stop, [&] { return meter.look(vfpga::WallTime::clock::now()); });
}

Status run_publisher(const Settings& settings, const Folders& folders,
                     const std::stop_token& stop) {
    vfpga::Publisher publisher(folders, settings.store, vfpga::real_sysfs, log);
    return keep_looking(folders, stop, [&] { return publisher.publish(); });
}

template <auto run>
Result<Work> prepare(const Settings& settings, const Account&) {
    return Folders::make(settings).map(
        [&](const Folders& folders) -> Work { return std::bind_front(run, settings, folders); });
}

const Registration broker({"board broker", prepare_broker});
const Registration meter({"board meter", prepare<run_meter>});
const Registration publisher({"board watch", prepare<run_publisher>});

} // namespace
} // namespace fathom::daemon
