#include "tools/sfathom/replay/trace_options.hpp"

#include "common/escape.hpp"
#include "common/text.hpp"
#include "tools/sfathom/replay/comparison.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>

namespace fathom::cli {
namespace {

select::SiteSources sources_of(const Arguments& arguments) {
    select::SiteSources sources{.slurm_conf = arguments.value("nodes").value_or(""),
                                .capacity = std::string(arguments.value("capacity").value_or(""))};
    for (const auto& [name, value] : arguments.flags) {
        if (name == set_flag.name) {
            sources.settings.emplace_back(value);
        } else if (name == dump_flag.name) {
            sources.dumps.emplace_back(value);
        }
    }
    return sources;
}

} // namespace

Result<select::Trace> load_trace(const Arguments& arguments) {
    const auto factor = parse_number<double>(arguments.value("arrivals").value_or("1"));
    if (!(factor >= 0.01 && factor <= 100.0)) {
        return fail("--arrivals takes a factor from 0.01 to 100, such as 1.5");
    }
    auto trace = read_site(sources_of(arguments)).and_then([&](select::Site site) {
        return read_trace(arguments.operands.front(), std::move(site));
    });
    if (trace && factor != 1.0) {
        scale_arrivals(*trace, *factor);
    }
    return trace;
}

std::vector<std::string> describe(const select::Trace& trace) {
    const select::Workload& workload = trace.workload;
    std::vector<std::string> pools;
    for (const select::ResourceId id : used_resources(workload)) {
        const select::Resource& resource = workload.site.resources[id];
        pools.push_back(fmt::format("{}={}", resource.name, resource.capacity));
    }
    const Seconds span = workload.jobs.back().job.eligible - workload.jobs.front().job.eligible;
    const auto nodes = workload.site.nodes.empty()
                           ? ""
                           : fmt::format("{} nodes with ", workload.site.nodes.size());
    std::vector<std::string> lines{fmt::format("{} jobs over {}, on {}{}", workload.jobs.size(),
                                               format_duration(span), nodes,
                                               fmt::join(pools, ","))};
    for (const auto& [verb, remarks] :
         {std::pair("Skipped", &trace.skipped), std::pair("Adjusted", &trace.adjusted)}) {
        for (const select::Remark& remark : *remarks) {
            lines.push_back(fmt::format("{} {}: {} (first on line {})", verb, remark.count,
                                        remark.what, remark.first_line));
        }
    }
    if (!trace.ignored.empty()) {
        lines.push_back(fmt::format("Not simulated, for lack of a capacity: {}",
                                    fmt::join(trace.ignored, ", ")));
    }
    if (!workload.site.unmodelled.empty()) {
        lines.push_back(fmt::format("Not modelled: {}", fmt::join(workload.site.unmodelled, "; ")));
    }
    return lines;
}

void print_description(const select::Trace& trace) {
    for (const std::string& line : describe(trace)) {
        fmt::print("{}\n", escape_terminal(line));
    }
}

Status check_output(const Arguments& arguments, std::string_view flag) {
    const auto output = arguments.value(flag);
    if (!output) {
        return {};
    }
    std::error_code missing;
    const select::SiteSources sources = sources_of(arguments);
    std::vector<Path> inputs = sources.dumps;
    inputs.insert(inputs.end(), {arguments.operands.front(), sources.slurm_conf});
    for (const Path& input : inputs) {
        if (std::filesystem::equivalent(*output, input, missing)) {
            return fail("--{} would overwrite the input {}", flag, input.native());
        }
    }
    // Better to say so now than after a long run.
    const Path folder = std::filesystem::absolute(*output, missing).parent_path();
    if (!is_directory(folder, missing)) {
        return fail("--{}: there is no folder for '{}'", flag, *output);
    }
    return {};
}

Status write_output(const Path& path, std::string_view bytes) {
    std::error_code missing;
    const auto kind = symlink_status(path, missing);
    if (exists(kind) && !is_regular_file(kind)) {
        return open_file(path, O_WRONLY | O_TRUNC).and_then([&](const Descriptor& file) {
            return write_all(file, bytes, path);
        });
    }
    const mode_t mask = ::umask(0);
    ::umask(mask);
    return replace_file(path, bytes, 0666 & ~mask, Durability::survives_kill);
}

} // namespace fathom::cli
