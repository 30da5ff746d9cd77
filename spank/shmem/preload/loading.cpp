// What the preload does in every process of a job, whether or not that uses OpenSHMEM.
#include "spank/preload/exec.hpp"
#include "spank/shmem/preload/static_data.hpp"

namespace fathom::shmem {
namespace {

[[gnu::constructor]] void on_load() {
    preload::look_up_exec();
    keep_forks_private();
}

} // namespace
} // namespace fathom::shmem

// The record already says so if no task started OpenSHMEM.
void fathom::preload::on_obstacle(const Obstacle&, const char*) {}
