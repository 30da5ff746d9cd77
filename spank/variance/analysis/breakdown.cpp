// The first stage of the diagnosis: what a rank was doing during the time that it lost.
#include "spank/variance/analysis/breakdown.hpp"

#include <algorithm>

namespace fathom::variance {

float loss_to(Part part, const Row& row, const Period& period) {
    const float wall = period[Measure::wall];
    if (part == Part::waiting) {
        return period[Judged::communication_excess];
    }
    if (wall <= 0) {
        return 0;
    }
    float rest = period.own_loss();
    const auto take = [&](float seconds) {
        const float taken = std::max(std::min(seconds, rest), 0.0F);
        rest -= taken;
        return taken;
    };
    const float denied = take(period[Measure::denied]);
    const float io = take(period[Judged::io_excess] - denied * period[Measure::io] / wall);
    const float blocked = take(period.asleep() - row.usually_asleep * wall - io);
    return std::array{denied, io, blocked, rest}[static_cast<std::size_t>(part)];
}

} // namespace fathom::variance
