// fathomd's three services for FPGA boards. They share only files, so that a slow sensor or store
// holds up no tenant.
#include "common/folder_watch.hpp"
#include "common/slurm_conf.hpp"
#include "common/spool/spool.hpp"
#include "gres/broker/broker.hpp"
#include "gres/broker/meter.hpp"
#include "gres/broker/publisher.hpp"
#include "gres/channel.hpp"
#include "gres/sysfs.hpp"
#include "tools/fathomd/job_space.hpp"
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

void report_use(const Spool& spool, const Piece& piece) {
    if (const FpgaUse& use = *piece.board; use.bypassed) {
        log(fmt::format("job {} opened board {} of {} around the OpenCL layer", piece.job.job_id,
                        use.board, use.node));
    }
    if (const Status spooled = spool.add(piece); !spooled) {
        log(spooled.error().message);
    }
}

Status run_meter(const Spool& spool, const Folders& folders, const std::stop_token& stop) {
    vfpga::Meter meter(folders, vfpga::real_sysfs, std::bind_front(report_use, spool));
    return keep_looking(folders, stop, [&] { return meter.look(vfpga::WallTime::clock::now()); });
}

Result<Work> prepare_meter(const Settings& settings, const Account&) {
    return Folders::make(settings).map([&](const Folders& folders) -> Work {
        bound_job_space(folders.pages(), "size=16m", ".page");
        return std::bind_front(run_meter, Spool(settings.spool), folders);
    });
}

// Slurm looks for these two words anywhere in the value.
vfpga::Audience audience_in(const SlurmConf& conf) {
    const std::string hidden = lowercase(conf.value_of("PrivateData"));
    return hidden.find("job") != std::string::npos || hidden.find("all") != std::string::npos
               ? vfpga::Audience::admins
               : vfpga::Audience::everybody;
}

Status run_publisher(const Path& store, vfpga::Audience audience, const Folders& folders,
                     const std::stop_token& stop) {
    vfpga::Publisher publisher(folders, store, audience, vfpga::real_sysfs, log);
    return keep_looking(folders, stop, [&] { return publisher.publish(); });
}

Result<Work> prepare_publisher(const Settings& settings, const Account&) {
    return read_conf(slurm_conf_path()).and_then([&](const SlurmConf& conf) {
        return Folders::make(settings).map([&](const Folders& folders) -> Work {
            return std::bind_front(run_publisher, settings.store, audience_in(conf), folders);
        });
    });
}

const Registration broker({"board broker", prepare_broker});
const Registration meter({"board meter", prepare_meter});
const Registration publisher({"board watch", prepare_publisher});

} // namespace
} // namespace fathom::daemon
