// What can keep any preload out of a program, or from leaving its file.
#pragma once

namespace fathom::preload {

// The report gives the reason, then the programs concerned in brackets, and then the remedy.
struct Obstacle {
    const char* name;
    const char* reason;
    const char* remedy = nullptr;
    // Whether it loses what was being measured. The others may have met only a tool of a script.
    bool makes_partial = false;
};

// Before a program starts.
inline constexpr Obstacle container{"container",
                                    "a program ran in a container without Fathom's library"};
inline constexpr Obstacle clean_container{
    "clean", "a container was started without LD_PRELOAD, by --cleanenv or --containall"};
inline constexpr Obstacle other_launcher{
    "launcher", "a program starts others out of the step's reach", "start them with srun"};
inline constexpr Obstacle foreign_program{
    "foreign", "a program is not a 64-bit program for this kind of processor"};
inline constexpr Obstacle static_program{
    "static", "a program is linked statically, so no library can be loaded into it"};
inline constexpr Obstacle privileged_program{
    "privileged", "a program is set-uid, set-gid or has capabilities, so it ignores LD_PRELOAD"};
inline constexpr Obstacle dropped_preload{"dropped",
                                          "a program was started without the probe in LD_PRELOAD",
                                          "add to that variable, and do not replace or clear it"};
inline constexpr Obstacle dropped_folder{"variable",
                                         "a program was started without FATHOM_STEP_FOLDER"};
inline constexpr Obstacle valgrind{
    "valgrind", "a program ran under Valgrind, which would blame it for what the probe does"};

// When it needs its file in the step's folder.
inline constexpr Obstacle hidden_folder{
    "hidden", "a program ran in a container, or as a user, without access to the step's folder",
    nullptr, true};
inline constexpr Obstacle no_room{"room", "the spool had no room for a program's file", nullptr,
                                  true};
inline constexpr Obstacle file_size_limit{"size", "ulimit -f is too low for a program's file",
                                          nullptr, true};
inline constexpr Obstacle no_descriptor{
    "descriptor", "a program had as many files open as ulimit -n allows", nullptr, true};
inline constexpr Obstacle no_address_space{
    "address", "ulimit -v or ulimit -l left no room to map a program's file", nullptr, true};
inline constexpr Obstacle backlog{
    "backlog",
    "fathomd was down, slow or short of disk space, so the files of a rank's earlier programs "
    "still took the job's memory when another started",
    nullptr, true};

// The loader would complain about the preload on the program's standard error. Any other program
// ignores it, and may start some that can use it.
inline bool keeps_preload(const Obstacle* obstacle) {
    return obstacle != &container && obstacle != &foreign_program;
}

} // namespace fathom::preload
