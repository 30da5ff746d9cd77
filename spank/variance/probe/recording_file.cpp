// Creates and maps this process's file in the step's folder.
#include "spank/variance/probe/recording_file.hpp"

#include "spank/preload/exec.hpp"
#include "spank/variance/probe/obstacle_note.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <initializer_list>

namespace fathom::variance {
namespace {

// A script may run any number of programs, and the spool has to hold their files.
constexpr int most_files_of_a_rank = 16;

// The launcher's word, since asking MPI would need its handles. mpirun's variables come first,
// as its ranks all inherit the Slurm variables of their parent.
std::uint32_t first_number(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        const char* text = std::getenv(variable);
        std::uint32_t number = 0;
        if (text != nullptr &&
            std::from_chars(text, text + std::strlen(text), number).ec == std::errc()) {
            return number;
        }
    }
    return 0;
}

// Writing to a page that the disk has no room for would kill the program, and so would growing a
// file past the limit.
Recording* reserve_and_map(const preload::RawFile& file) {
    rlimit limit{};
    if (::getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof(Recording) ||
        ::posix_fallocate(file.get(), 0, sizeof(Recording)) != 0) {
        return nullptr;
    }
    void* memory =
        ::mmap(nullptr, sizeof(Recording), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) {
        return nullptr;
    }
    // Most of the file is never touched, and reading ahead would bring it into memory.
    ::madvise(memory, sizeof(Recording), MADV_RANDOM);
    return static_cast<Recording*>(memory);
}

std::array<std::atomic<std::uint64_t>, 64> allowed;

} // namespace

const char* step_folder() {
    const char* folder = std::getenv(srun_folder_variable);
    // step_folder_variable, whose header needs more than libc.
    return folder != nullptr ? folder : std::getenv("FATHOM_STEP_FOLDER");
}

Recording* create_recording(Model model) {
    const char* folder = step_folder();
    const std::uint32_t rank =
        first_number({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"});
    // Threaded tools must not use up the names before the parallel program starts.
    const int first = model == Model::threads ? most_files_of_a_rank / 2 : 0;
    for (int attempt = first; folder != nullptr && attempt < most_files_of_a_rank; ++attempt) {
        preload::PathBuffer path;
        std::snprintf(path.data(), path.size(), "%s/%s%u.%d", folder, recording_prefix, rank,
                      attempt);
        const preload::RawFile file(path.data(), O_RDWR | O_CREAT | O_EXCL);
        if (!file) {
            continue;
        }
        Recording* recording = reserve_and_map(file);
        if (recording == nullptr) {
            ::unlink(path.data());
            note_obstacle(folder, no_room);
            return nullptr;
        }
        recording->model = static_cast<std::uint32_t>(model);
        recording->rank = rank;
        recording->world_size =
            first_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
        recording->magic = recording_magic;
        return recording;
    }
    note_obstacle(folder, too_many_programs);
    return nullptr;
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

void fathom::preload::on_obstacle(const Obstacle& obstacle, const char*) {
    variance::note_obstacle(variance::step_folder(), obstacle);
}
