// --variance: preloads the probe into a step's tasks, and has their call sites named afterwards.
#include "common/installation.hpp"
#include "common/process.hpp"
#include "common/spool/step_handover.hpp"
#include "common/text.hpp"
#include "plugins/spank/feature.hpp"
#include "plugins/spank/multi_prog.hpp"
#include "spank/preload/launch.hpp"
#include "spank/variance/probe/obstacle_note.hpp"

namespace fathom::spank {
namespace {

constexpr std::string_view probe = "variance_probe.so";

Status check_switch(std::string_view value) {
    return parse_switch(value) ? Status() : fail("use on or off");
}

constexpr std::array options{Option{"variance", check_switch}};

bool is_installed() {
    return ::access((library_folder() / probe).c_str(), R_OK) == 0;
}

Status begin_step(Step& step) {
    step.wants_variance = parse_switch(option_value("variance").value_or("off")).value_or(false);
    return {};
}

// Slurm tries the present folder last.
std::string search_path_of(const Step& step) {
    return step.get("PATH").value_or("") + ":.";
}

// With --multi-prog the words are the file's name and its text, and nothing else shows the option.
// The file need not be on this node, and may be marked as executable.
bool is_multi_prog(const Step& step, char** words) {
    preload::PathText path;
    return !preload::find_program({words[0], search_path_of(step).c_str()}, path) ||
           read_file(path.c_str(), std::strlen(words[1]) + 1).value_or("") == words[1];
}

std::vector<std::string> command_of_task(const Step& step, char** words) {
    std::uint32_t rank = 0;
    spank_get_item(step.handle, S_TASK_GLOBAL_ID, &rank);
    auto command = multi_prog_command(words[1] != nullptr ? words[1] : "", rank);
    if (command.empty() || !is_multi_prog(step, words)) {
        command.clear();
    } else {
        words += 2;
    }
    for (; *words != nullptr; ++words) {
        command.emplace_back(*words);
    }
    return command;
}

// The probe makes this check for every later program, but is not there yet for the first.
const variance::Obstacle* obstacle_of_task(const Step& step, std::vector<std::string> command) {
    if (!is_installed()) {
        return &variance::not_installed;
    }
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    return preload::obstacle_of(
        {words[0], search_path_of(step).c_str(), words.data(), step.environment()},
        library_folder().native());
}

Status begin_task(Step& step) {
    step.unset(variance::srun_folder_variable);
    char** words = step.arguments();
    if (!step.wants_variance || step.folder.empty() || words == nullptr) {
        step.do_not_preload(probe);
        return {};
    }
    if (user_chose("variance") && !is_installed() && step.get("SLURM_LOCALID") == "0") {
        tell_user(fmt::format("--variance has no effect: {} lacks {}", step.node, probe));
    }
    if (step.step_id < interactive_step) {
        step.set(variance::srun_folder_variable, step.folder);
    }
    step.preload(probe);
    const char* folder = step.folder.c_str();
    const auto command = command_of_task(step, words);
    const std::string program =
        program_of({.step_id = step.step_id, .name = Path(command.front()).filename()});
    const variance::Obstacle* obstacle = obstacle_of_task(step, command);
    if (obstacle != nullptr) {
        variance::note_obstacle(folder, *obstacle, program.c_str());
    } else {
        // If the folder is out of reach, the probe will find that out too, and say so.
        variance::make_note(variance::note_path(folder, variance::unreached, ::getpid()),
                            variance::ProgramName(program));
    }
    if (!preload::keeps_preload(obstacle)) {
        step.do_not_preload(probe);
    }
    return {};
}

// Not in end_step: by then srun has been told, and has Slurm kill what slurmstepd still runs.
Status end_task(Step& step) {
    static std::uint32_t tasks_ended = 0;
    std::uint32_t tasks = 1;
    spank_get_item(step.handle, S_JOB_LOCAL_TASK_COUNT, &tasks);
    if (++tasks_ended != tasks || !step.wants_variance || step.folder.empty() || !is_installed()) {
        return {};
    }
    const auto named =
        output_of({library_folder() / "variance-sites", std::to_string(step.job.uid), step.folder});
    // Not an error, which slurmstepd could show in the job's output. The report has addresses.
    if (!named) {
        slurm_info("fathom: %s", named.error().message.c_str());
    }
    return {};
}

const Registration registration({.order = Order::variance,
                                 .options = options,
                                 .begin_step = begin_step,
                                 .begin_task = begin_task,
                                 .end_task = end_task});

} // namespace
} // namespace fathom::spank
