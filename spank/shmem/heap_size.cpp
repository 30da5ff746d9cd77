// The symmetric heap that a step's memory has room for.
#include "spank/shmem/heap_size.hpp"

#include "common/text.hpp"

#include <algorithm>

namespace fathom::shmem {
namespace {

// The numbers in one of Slurm's lists by node, such as "4(x3),2".
std::vector<std::uint64_t> numbers_in(const std::optional<std::string>& list) {
    std::vector<std::uint64_t> numbers;
    const std::string text = list.value_or("");
    for (const std::string_view group : split(text, ",")) {
        numbers.push_back(parse_number<std::uint32_t>(split_once(group, '(').first).value_or(0));
    }
    return numbers;
}

std::optional<std::uint64_t> megabytes_per_task(const Share& share, const Lookup& environment) {
    const auto number = [&](const char* variable) {
        return parse_number<std::uint64_t>(environment(variable).value_or("")).value_or(0);
    };
    const auto tasks = numbers_in(environment("SLURM_STEP_TASKS_PER_NODE"));
    const auto cpus = numbers_in(environment("SLURM_JOB_CPUS_PER_NODE"));
    const std::uint64_t most_tasks =
        std::max<std::uint64_t>(share.tasks, tasks.empty() ? 0 : *std::ranges::max_element(tasks));
    if (share.nodes == 1) {
        return share.megabytes / share.tasks;
    }
    // These two are the job's, and a step may have asked for less.
    if (const std::uint64_t per_node = number("SLURM_MEM_PER_NODE")) {
        return std::min(per_node, share.megabytes) / most_tasks;
    }
    if (tasks.size() == 1 && cpus.size() == 1) {
        return share.megabytes / share.tasks;
    }
    const std::uint64_t per_cpu = number("SLURM_MEM_PER_CPU");
    if (per_cpu > 0 && per_cpu == share.megabytes / share.cpus) {
        return per_cpu * std::clamp<std::uint64_t>(number("SLURM_CPUS_PER_TASK"), 1, share.cpus);
    }
    return std::nullopt;
}

} // namespace

std::optional<std::uint64_t> heap_from_memory(const Share& share, const Lookup& environment) {
    const std::uint64_t megabytes = megabytes_per_task(share, environment).value_or(0) / 2;
    const std::uint64_t bytes = std::min(megabytes, largest_heap / megabyte) * megabyte;
    return bytes >= smallest_heap ? std::optional(bytes) : std::nullopt;
}

} // namespace fathom::shmem
