// Tells a user at submission, with the reason, that no board could ever take the job.
#include "gres/request.hpp"

#include <algorithm>

namespace fathom::vfpga {

Status check_request(const SlurmConf& slurm_conf, const DeclaredBoards& declared, unsigned slots,
                     const Image& image) {
    const std::vector<std::string> named = declared.nodes();
    unsigned largest = 0;
    Status misfit;
    for (const auto& entry : configured_slots(slurm_conf)) {
        if (!std::ranges::binary_search(named, entry.first)) {
            return {};
        }
        for (const Board& board : declared.of(entry.first)) {
            if (Status fits = check_fit(image, board); !fits) {
                misfit = std::move(fits);
            } else if (board.slots() >= slots) {
                return {};
            } else {
                largest = std::max(largest, board.slots());
            }
        }
    }
    if (largest == 0) {
        return misfit.map_error([](const Error& error) {
            return Error{"no board can load the image: " + error.message};
        });
    }
    return fail("a job's slots lie on one board, and the largest{} has {}, not {}",
                misfit ? "" : " that fits the image", largest, slots);
}

} // namespace fathom::vfpga
