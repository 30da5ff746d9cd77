// sfathom train: trains the network of the mrsch policy, and scores it on jobs that it has not
// seen.
#include "common/settings.hpp"
#include "common/text.hpp"
#include "select/mrsch/generator.hpp"
#include "select/mrsch/model.hpp"
#include "select/mrsch/mrsch.hpp"
#include "select/mrsch/training.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/replay/comparison.hpp"
#include "tools/sfathom/replay/trace_options.hpp"

#include <unistd.h>

#include <cstdio>

namespace fathom::cli {
namespace {

using select::Workload;
using select::mrsch::Course;
using select::mrsch::Network;

constexpr Flag flags[] = {
    {"output", 'o', "FILE", "Where to write the model (required)"},
    capacity_flag,
    nodes_flag,
    set_flag,
    dump_flag,
    arrivals_flag,
    {"episodes", '\0', "N", "How many stretches of 2,000 jobs to learn from (default 300)"},
    {"seed", '\0', "N", "The same seed gives the same model (default 1)"},
    {"from", '\0', "FILE|scratch", "The model to start from (default: the one that ships)"},
};

constexpr std::size_t fewest_jobs = 500;
constexpr std::uint32_t most_episodes = 1'000'000;
constexpr float rate_from_scratch = 2e-3F;
constexpr float rate_from_model = 5e-4F;

// A bar that redraws itself on a terminal, and a line for each tenth in a log.
void show_progress(const select::mrsch::Progress& progress, std::size_t length) {
    constexpr std::size_t width = 30;
    const bool terminal = ::isatty(STDERR_FILENO) != 0;
    if (!terminal && 10 * progress.episodes / length == 10 * (progress.episodes - 1) / length) {
        return;
    }
    fmt::print(stderr, "[{:{}}] {}/{} episodes, {} examples, error {:.3f} {}",
               std::string(width * progress.episodes / length, '#'), width, progress.episodes,
               length, progress.examples, progress.error,
               terminal && progress.episodes < length ? '\r' : '\n');
}

Result<Course> course_of(const Arguments& arguments) {
    const auto length = parse_number<std::uint32_t>(arguments.value("episodes").value_or("300"));
    if (!length || *length == 0 || *length > most_episodes) {
        return fail("--episodes takes a number from 1 to {}", most_episodes);
    }
    const auto seed = parse_number<std::uint64_t>(arguments.value("seed").value_or("1"));
    if (!seed) {
        return fail("--seed takes a whole number");
    }
    return Course{.length = *length,
                  .seed = *seed,
                  .rate =
                      arguments.value("from") == "scratch" ? rate_from_scratch : rate_from_model,
                  .report = [length](const auto& progress) { show_progress(progress, *length); }};
}

// The earlier jobs to learn from, and the last fifth to be scored on.
struct Lessons {
    std::optional<Workload> history; // none: generated workloads
    Workload held_out;
};

Result<Lessons> lessons_of(const Arguments& arguments) {
    if (arguments.operands.front() == "generated") {
        for (const Flag& flag : {capacity_flag, nodes_flag, set_flag, dump_flag, arrivals_flag}) {
            if (arguments.has(flag.name)) {
                return fail("--{} needs a trace: generated workloads bring their own sites",
                            flag.name);
            }
        }
        return Lessons{.held_out = select::generate_workload(0, 10'000)};
    }
    // Lessons are cut from all over the trace, and each begins on an empty machine.
    const auto trace = inputs_of(arguments, arguments.operands.front()).and_then([](Inputs inputs) {
        inputs.manifest.reset();
        return load_trace(inputs);
    });
    if (!trace) {
        return failure_of(trace);
    }
    print_description(*trace);
    const std::size_t jobs = trace->workload.jobs.size();
    if (jobs < fewest_jobs) {
        return fail("training takes a trace of at least {} jobs", fewest_jobs);
    }
    const std::size_t kept = jobs - jobs / 5;
    return Lessons{select::mrsch::slice_of(trace->workload, 0, kept),
                   select::mrsch::slice_of(trace->workload, kept, jobs - kept)};
}

Status score(const Workload& held_out, std::optional<Seconds> max_wait, const Network& before,
             const Network& after) {
    select::MrschPolicy untrained(before, max_wait);
    select::MrschPolicy trained(after, max_wait);
    std::vector<Outcome> outcomes;
    for (const auto& outcome :
         {outcome_of(held_out, simulation::replay(held_out), "backfill"),
          outcome_of(held_out, simulation::replay(held_out, untrained), "before"),
          outcome_of(held_out, simulation::replay(held_out, trained), "after")}) {
        if (!outcome) {
            return failure_of(outcome);
        }
        outcomes.push_back(*outcome);
    }
    fmt::print("Scored on {} jobs that training has not seen:\n{}", held_out.jobs.size(),
               format_sections(summary_of(outcomes), outcomes));
    if (outcomes[2].figures.all.mean >= outcomes[1].figures.all.mean) {
        fmt::print("\nThe new model does not shorten the mean wait here. Keep the old one, or "
                   "train for more episodes.\n");
    }
    return {};
}

Result<int> run_train(const Arguments& arguments) {
    const auto output = arguments.value("output");
    if (!output) {
        return fail("say where to write the model, with --output FILE");
    }
    auto course = check_output(arguments, "output").and_then([&] { return course_of(arguments); });
    if (!course) {
        return failure_of(course);
    }
    const std::string_view from = arguments.value("from").value_or("");
    const auto before = from == "scratch" ? Network(course->seed) : select::mrsch::read_model(from);
    if (!before) {
        return failure_of(before);
    }
    const auto lessons = lessons_of(arguments);
    if (!lessons) {
        return failure_of(lessons);
    }
    course->episodes = lessons->history ? select::mrsch::episodes_from(*lessons->history)
                                        : select::mrsch::generated_episodes();
    course->max_wait =
        parse_settings(lessons->held_out.site.scheduler_parameters).settings.max_wait;
    const auto after = train(*before, *course);
    if (!after) {
        return failure_of(after);
    }
    return write_output(*output, encode_model(*after))
        .and_then([&] { return score(lessons->held_out, course->max_wait, *before, *after); })
        .map([] { return 0; });
}

const Registration registration({
    .name = "train",
    .operands = "TRACE",
    .summary =
        "Train the mrsch policy on a history of jobs, or with TRACE 'generated' on made-up ones",
    .flags = flags,
    .run = run_train,
});

} // namespace
} // namespace fathom::cli
