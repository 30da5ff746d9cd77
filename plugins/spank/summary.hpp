// Arranges for the summary on the standard error of a batch job whose user typed --variance.
#pragma once

#include "plugins/spank/context.hpp"

namespace fathom::spank {

class BatchSummary {
public:
    void begin_step(const Step& step);
    void begin_task() const;
    [[nodiscard]] Status end_step(const Step& step, Timestamp step_start) const;

private:
    // Only the task has the job's standard error open. It leaves a copy in this pair of sockets.
    Descriptor from_task_;
    Descriptor to_stepd_;
};

} // namespace fathom::spank
