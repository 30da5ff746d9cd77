// Arranges for the summary on the standard error of a batch job whose user typed --variance.
#include "plugins/spank/summary.hpp"

#include "common/spool/summary_request.hpp"
#include "common/text.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

namespace fathom::spank {
namespace {

// The option may be typed for one srun in the script. So the batch step keeps an empty file while
// it runs, and any step of the job on this host asks for the summary by making it longer.
Path wish_file(const Step& step) {
    return Spool(step.settings.spool).summaries() / std::to_string(step.job.job_id);
}

} // namespace

void BatchSummary::begin_step(const Step& step) {
    std::array<int, 2> ends{};
    if (step.step_id == batch_step &&
        open_file(wish_file(step), O_CREAT | O_WRONLY | O_TRUNC, 0600) &&
        ::socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
        from_task_ = Descriptor(ends[0]);
        to_stepd_ = Descriptor(ends[1]);
    }
    if (user_chose("variance") && parse_switch(*option_value("variance")).value_or(true)) {
        std::error_code no_batch_step_here;
        std::filesystem::resize_file(wish_file(step), 1, no_batch_step_here);
    }
}

void BatchSummary::begin_task() const {
    if (to_stepd_) {
        // If this fails, end_step finds nothing.
        std::ignore = send_parcel(to_stepd_, "", std::array{STDERR_FILENO});
    }
}

Status BatchSummary::end_step(const Step& step, Timestamp step_start) const {
    if (!from_task_) {
        return {};
    }
    std::error_code ignored;
    const bool wanted = std::filesystem::file_size(wish_file(step), ignored) == 1;
    ::unlink(wish_file(step).c_str());
    const auto parcel = receive_parcel(from_task_);
    if (!wanted || !parcel || parcel->files.empty()) {
        return {};
    }
    return request_summary(Spool(step.settings.spool), {step.job.job_id, step.job.uid, step_start},
                           parcel->files.front());
}

} // namespace fathom::spank
