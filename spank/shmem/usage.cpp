// From the files that the preload left on each node to the step's section. Runs in fathomd.
#include "spank/shmem/usage.hpp"

#include "spank/shmem/wording.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace fathom::shmem {
namespace {

// One for each process that called shmem_init, so a script may leave more than it has tasks.
constexpr std::size_t most_reports = 16384;

void add_without_overflow(std::uint64_t& sum, std::uint64_t more) {
    sum += std::min(more, std::numeric_limits<std::uint64_t>::max() - sum);
}

void add_new(std::vector<std::string>& lines, const std::vector<std::string>& more) {
    for (const std::string& line : more) {
        if (std::ranges::find(lines, line) == lines.end()) {
            lines.push_back(line);
        }
    }
}

void merge(ShmemUse& whole, const ShmemUse& part) {
    if (whole.implementation.empty()) {
        whole.implementation = part.implementation;
    }
    if (whole.direct.empty() || direct_named(part.direct) > direct_named(whole.direct)) {
        whole.direct = part.direct;
    }
    whole.pes = std::max(whole.pes, part.pes);
    whole.contexts = std::max(whole.contexts, part.contexts);
    whole.threads = std::max(whole.threads, part.threads);
    whole.heap_bytes = std::max(whole.heap_bytes, part.heap_bytes);
    add_without_overflow(whole.direct_operations, part.direct_operations);
    add_without_overflow(whole.network_operations, part.network_operations);
    add_new(whole.notes, part.notes);
    add_new(whole.advice, part.advice);
}

std::string printable_name(const PeReport& report) {
    std::string name;
    for (const char letter : report.implementation) {
        if (letter == '\0') {
            break;
        }
        name += letter >= ' ' && letter <= '~' ? letter : '?';
    }
    return name.empty() ? "unknown" : name;
}

} // namespace

std::optional<ShmemUse> use_in_report(std::string_view bytes, bool step_is_running) {
    PeReport report;
    if (bytes.size() != sizeof(report)) {
        return std::nullopt;
    }
    std::memcpy(&report, bytes.data(), sizeof(report));
    if (report.format != PeReport::version_1 || report.direct > Direct::all) {
        return std::nullopt;
    }
    ShmemUse use{.implementation = printable_name(report),
                 .pes = report.pes,
                 .contexts = report.contexts,
                 .threads = report.threads,
                 .direct = std::string(name_of(report.direct)),
                 .heap_bytes = report.heap_bytes,
                 .direct_operations = report.direct_operations,
                 .network_operations = report.network_operations};
    explain(step_is_running ? report.facts & ~bit_of(Fact::running) : report.facts, use);
    return use;
}

Status take_ended_programs(const StepFolder& folder, EndedPrograms& ended) {
    // Releases 0.1 and 0.2 put no dot in a report's name, and held no lock while they wrote to it.
    const auto is_unlocked = [](const std::string& name) {
        return name.find('.') == std::string::npos;
    };
    if (folder.running && std::ranges::any_of(folder.list(pe_report_prefix), is_unlocked)) {
        return {};
    }
    return ended.take(
        folder, pe_report_prefix, sizeof(PeReport), [](const Result<std::string>& contents) {
            return KeptFile{std::string(pe_report_prefix), contents.value_or("unreadable")};
        });
}

ShmemUse collect_use(const StepFolder& folder) {
    std::vector<std::string> names = folder.list(pe_report_prefix);
    bool is_whole = names.size() <= most_reports;
    names.resize(std::min(names.size(), most_reports));
    ShmemUse node;
    const auto add = [&](std::string_view bytes, bool may_be_running) {
        const auto use = use_in_report(bytes, may_be_running);
        is_whole = is_whole && use;
        merge(node, use.value_or(ShmemUse()));
    };
    for (const std::string& name : names) {
        add(folder.read(name, sizeof(PeReport)).value_or(""), folder.running);
    }
    for (const KeptFile& file : folder.kept) {
        if (file.kind == pe_report_prefix) {
            add(file.bytes, false);
        }
    }
    if (!is_whole && !folder.running) {
        node.notes.emplace_back("Some PEs left no readable report, and are not counted.");
    }
    return node;
}

ShmemUse combine(std::span<const ShmemUse> nodes) {
    ShmemUse step;
    for (const ShmemUse& node : nodes) {
        merge(step, node);
    }
    if (step.implementation.empty()) {
        step.direct = name_of(Direct::off);
        add_new(step.notes, {"No task started OpenSHMEM through a shared library."});
    }
    return step;
}

} // namespace fathom::shmem
