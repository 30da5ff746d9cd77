// How the probe and the SPANK plugin leave word of an obstacle in the step's folder.
#pragma once

#include "spank/preload/fixed_text.hpp"
#include "spank/preload/system.hpp"
#include "spank/variance/obstacle.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>

namespace fathom::variance {

// Repeats the folder of a step that srun started. MPICH's mpirun lays the batch script's
// environment over that of its ranks, on every node, and the script does not have this variable.
inline constexpr const char* srun_folder_variable = "FATHOM_VARIANCE_FOLDER";

using ProgramName = preload::FixedText<longest_program_name + 1>;

inline preload::PathText note_path(const char* folder, const Obstacle& obstacle,
                                   std::uint32_t number) {
    return preload::PathText(folder, "/", obstacle_prefix, obstacle.name, ".", number);
}

inline bool make_note(const preload::PathText& path, const ProgramName& program) {
    return ::syscall(SYS_symlinkat, program.view().empty() ? "?" : program.c_str(), AT_FDCWD,
                     path.c_str()) == 0;
}

// A script may start any number of programs, so the last note stands for all further ones.
inline bool note_in_folder(const char* folder, const Obstacle& obstacle,
                           const ProgramName& program) {
    for (std::uint32_t number = 0; number <= programs_named; ++number) {
        const preload::PathText path = note_path(folder, obstacle, number);
        if (make_note(path, program)) {
            return true;
        }
        if (errno != EEXIST) {
            return false;
        }
        std::array<char, longest_program_name + 1> noted{};
        ::syscall(SYS_readlinkat, AT_FDCWD, path.c_str(), noted.data(), longest_program_name);
        if (program.view() == noted.data()) {
            break;
        }
    }
    return true;
}

// Where slurmstepd takes "<obstacle>/<program>" from one that cannot reach the folder. The address
// is abstract, so no change of root or mounts hides it.
struct NoteAddress {
    explicit NoteAddress(const char* folder) {
        const preload::FixedText<sizeof address.sun_path> name("fathom/",
                                                               preload::file_name_of(folder));
        std::memcpy(&address.sun_path[1], name.c_str(), name.view().size());
        size = offsetof(sockaddr_un, sun_path) + 1 + name.view().size();
    }

    sockaddr_un address{.sun_family = AF_UNIX};
    socklen_t size;
};

inline void note_obstacle(const char* folder, const Obstacle& obstacle, const char* program) {
    const ProgramName name(preload::file_name_of(program));
    if (folder == nullptr || note_in_folder(folder, obstacle, name)) {
        return;
    }
    const NoteAddress stepd(folder);
    const preload::FixedText<2 * longest_program_name> note(obstacle.name, "/", name.view());
    const long socket = ::syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (socket >= 0) {
        ::syscall(SYS_sendto, socket, note.c_str(), note.view().size(), MSG_DONTWAIT | MSG_NOSIGNAL,
                  &stepd.address, stepd.size);
        ::syscall(SYS_close, socket);
    }
}

} // namespace fathom::variance
