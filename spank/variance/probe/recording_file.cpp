// Creates and maps this process's file in the step's folder.
#include "spank/variance/probe/recording_file.hpp"

#include "spank/preload/aside.hpp"
#include "spank/preload/exec.hpp"
#include "spank/preload/step_file.hpp"

#include <fcntl.h>

#include <atomic>
#include <cerrno>

namespace fathom::variance {
namespace {

// Of a rank's files that fathomd has yet to take. Threaded tools must not use it all up before the
// parallel program starts.
constexpr std::size_t most_waiting = std::size_t{512} << 10;
constexpr std::size_t most_waiting_for_threads = std::size_t{384} << 10;

constinit preload::PathText file_path;
std::array<std::byte*, max_tracks> parts;
std::array<std::atomic<std::uint64_t>, 64> allowed;

std::size_t size_of_part(std::uint32_t track) {
    return track == 0 ? first_part_size : further_part_size;
}

// A forked child would keep its parent's pages in memory.
void unmap_parts() {
    for (std::uint32_t track = 0; track < max_tracks; ++track) {
        if (parts[track] != nullptr) {
            ::syscall(SYS_munmap, parts[track], size_of_part(track));
            parts[track] = nullptr;
        }
    }
}

std::byte* keep_part(std::uint32_t track, preload::Mapping mapping) {
    if (mapping.obstacle != nullptr) {
        preload::on_obstacle(*mapping.obstacle);
    }
    return parts[track] = mapping.memory;
}

} // namespace

Recording* create_recording(Model model) {
    const char* folder = step_folder();
    if (folder == nullptr) {
        return nullptr;
    }
    unmap_parts();
    std::byte* memory = keep_part(
        0, preload::create_step_file(
               folder, recording_prefix, first_part_size,
               model == Model::threads ? most_waiting_for_threads : most_waiting, file_path));
    if (memory == nullptr) {
        return nullptr;
    }
    if (!preload::reserve(memory, 0, offsetof(Recording, modules))) {
        ::syscall(SYS_unlinkat, AT_FDCWD, file_path.c_str(), 0);
        unmap_parts();
        preload::on_obstacle(preload::no_room);
        return nullptr;
    }
    auto* recording = reinterpret_cast<Recording*>(memory);
    recording->model = static_cast<std::uint32_t>(model);
    recording->rank = preload::rank_from_launcher();
    recording->world_size =
        preload::first_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
    std::strncpy(recording->program.data(), program_invocation_short_name,
                 recording->program.size() - 1);
    recording->magic = recording_magic;
    return recording;
}

Track* map_track(Recording& recording, std::uint32_t track) {
    if (track == 0) {
        return reinterpret_cast<Track*>(&recording + 1);
    }
    preload::with_own_descriptors([&] {
        keep_part(track,
                  preload::extend_step_file(file_path, offset_of_track(track), further_part_size));
    });
    return reinterpret_cast<Track*>(parts[track]);
}

void note_no_room() {
    preload::with_own_descriptors([] { preload::on_obstacle(preload::no_room); });
}

void note_allowed_cpus(Recording& recording) {
    std::array<std::uint64_t, allowed.size()> mask{};
    ::syscall(SYS_sched_getaffinity, 0, sizeof mask, mask.data());
    std::uint32_t count = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    for (std::uint32_t word = 0; word < mask.size(); ++word) {
        for (std::uint64_t bits = allowed[word] |= mask[word]; bits != 0; bits &= bits - 1) {
            last = word * 64 + __builtin_ctzll(bits);
            first = count++ == 0 ? last : first;
        }
    }
    std::atomic_ref(recording.allowed_cpus).store(count);
    std::atomic_ref(recording.first_allowed_cpu).store(first);
    std::atomic_ref(recording.last_allowed_cpu).store(last);
}

} // namespace fathom::variance
