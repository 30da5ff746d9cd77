// fathomd's three services for FPGA boards. They share only files, so that a slow sensor or store
// holds up no tenant.
#include "common/record/spool.hpp"
#include "gres/broker/broker.hpp"
#include "gres/broker/meter.hpp"
#include "gres/broker/publisher.hpp"
#include "gres/broker/waking.hpp"
#include "gres/channel.hpp"
#include "gres/sysfs.hpp"
#include "tools/fathomd/service.hpp"

#include <memory>

namespace fathom::daemon {
namespace {

using vfpga::Folders;

// With nothing to watch, the services wake for little but a change in the folder.
Seconds pause_when(bool has_work) {
    return Seconds(has_work ? 1 : 10);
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
    const vfpga::FolderWatch watch(folders, stop);
    vfpga::Meter meter(folders, vfpga::real_sysfs, std::bind_front(report_use, settings));
    while (!stop.stop_requested()) {
        watch.wait(pause_when(meter.look(vfpga::WallTime::clock::now())));
    }
    return {};
}

Status run_publisher(const Settings& settings, const Folders& folders,
                     const std::stop_token& stop) {
    const vfpga::FolderWatch watch(folders, stop);
    vfpga::Publisher publisher(folders, settings.store, vfpga::real_sysfs, log);
    while (!stop.stop_requested()) {
        const auto has_boards = publisher.publish();
        if (!has_boards) {
            return failure_of(has_boards);
        }
        watch.wait(pause_when(*has_boards));
    }
    return {};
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
