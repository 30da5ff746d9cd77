// Copies what the site has configured, for forecasts. Needs a lock, and the accounting cache's.
#pragma once

#include "plugins/slurm/machine.hpp"
#include "select/forecast/scene.hpp"

namespace fathom::slurm {

class RulesReader {
public:
    // With a large tree of associations, they may be half a minute old.
    std::shared_ptr<const forecast::Rules> read(const live::Machine& machine);

private:
    std::shared_ptr<const forecast::Rules> rules_;
    Timestamp read_;
    int associations_ = 0;
};

} // namespace fathom::slurm
