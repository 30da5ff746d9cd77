// What the libraries in a job leave behind, and the profiles that are made of it.
#include "spank/shmem/pe_report.hpp"
#include "spank/shmem/usage.hpp"
#include "spank/variance/analysis.hpp"
#include "spank/variance/counters/plan.hpp"
#include "tests/fuzz/parser.hpp"
#include "tests/variance/simulation.hpp"

#include <unistd.h>

#include <cmath>
#include <cstring>

namespace fathom::fuzz {
namespace {

variance::Simulation disturbed_job() {
    return {.ranks = 2,
            .seconds = 1,
            .counters = true,
            .effect = variance::during(0.3, 0.8, 0, 0, {.denied = 1})};
}

void analyse_profile(std::string_view bytes) {
    const VarianceReport report = variance::analyse(std::array{std::string(bytes)});
    const RealSeconds whole = report.observed * 1.001;
    require(std::isfinite(whole.count()) && report.lost.count() >= 0 && report.lost <= whole &&
                report.covered <= whole,
            "no more time is lost or judged than was observed");
}

Samples profile_samples() {
    Samples samples = disturbed_job().profiles();
    samples.push_back(fixture("variance/recorded/fortran-io.profile"));
    return samples;
}

// The probe's file is large, and nearly all unused. So the input is a list of changes to a sound
// one, which name the words that it uses by their number, and any other beyond those.
struct Change {
    std::uint32_t word;
    std::uint32_t value;
};

std::vector<std::size_t> offsets_used_first(std::string_view file) {
    std::vector<std::size_t> offsets;
    for (std::size_t offset = 0; offset < file.size(); offset += sizeof(Change::value)) {
        offsets.push_back(offset);
    }
    std::ranges::stable_partition(offsets, [&](std::size_t offset) {
        return offset < 64 || std::memcmp(&file[offset], "\0\0\0", sizeof(Change::value)) != 0;
    });
    return offsets;
}

void collect_recording(std::string_view changes) {
    static const std::string sound = disturbed_job().record(0);
    static const std::vector<std::size_t> offsets = offsets_used_first(sound);
    std::string file = sound;
    for (Change change{}; changes.size() >= sizeof change; changes.remove_prefix(sizeof change)) {
        std::memcpy(&change, changes.data(), sizeof change);
        std::memcpy(&file[offsets[change.word % offsets.size()]], &change.value,
                    sizeof change.value);
    }
    file_with("variance.rank.0.0", file);
    file_with(variance::site_names_file, "solver+0x10\tsave\n" + std::string(changes));
    StepFolder folder{{.node = "node1", .node_count = 1}, false, scratch_folder()};
    folder.step.job.uid = ::geteuid();
    analyse_profile(variance::collect_profile(folder));
}

Samples recording_samples() {
    Samples samples;
    for (std::uint32_t word = 0; word < 1024; word += 1 + word / 16) {
        samples.push_back(bytes_of(Change{word, 3}) + bytes_of(Change{word + 1, 0x7e000000}));
    }
    return samples;
}

void read_pe_report(std::string_view bytes) {
    if (const auto use = shmem::use_in_report(bytes, false)) {
        shmem::combine(std::array{*use, *use});
    }
}

void read_counter_plan(std::string_view text) {
    if (variance::Plan plan; variance::parse_plan(text, 7, plan)) {
        for (const variance::PlannedStage& stage : plan) {
            for (const variance::PlannedEvent& event : stage.events()) {
                require(static_cast<variance::Quantity>(event.quantity) < variance::Quantity::count,
                        "every event adds to a sum that exists");
            }
        }
    }
}

Samples counter_plan_samples() {
    return {"7,0,5,6,1000000,0,1,0,0,1,2,6,-250000,4,1187,8,9,2,6,6,1000000,0,0,0,0,"};
}

const ParserRegistration counter_plan({"counter-plan", counter_plan_samples, read_counter_plan});
const ParserRegistration profile({"profile", profile_samples, analyse_profile});
const ParserRegistration recording({"probe-buffer", recording_samples, collect_recording});
const ParserRegistration pe_report({"pe-report",
                                    [] { return Samples{bytes_of(shmem::PeReport{.pes = 2})}; },
                                    read_pe_report});

} // namespace
} // namespace fathom::fuzz
