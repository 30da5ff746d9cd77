#include "tools/sfathom/replay/trace_options.hpp"

#include "common/escape.hpp"
#include "common/text.hpp"
#include "tools/sfathom/replay/comparison.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>

namespace fathom::cli {

Result<Inputs> inputs_of(const Arguments& arguments, const Path& source) {
    const auto factor = parse_number<double>(arguments.value("arrivals").value_or("1"));
    if (!factor || !(*factor >= 0.01 && *factor <= 100.0)) {
        return fail("--arrivals takes a factor from 0.01 to 100, such as 1.5");
    }
    Inputs inputs{.trace = source, .arrivals = *factor};
    if (std::error_code missing; is_directory(source, missing)) {
        auto folder = snapshot::open_folder(source);
        if (!folder) {
            return failure_of(folder);
        }
        inputs = {folder->jobs, folder->site, folder->model, *factor, folder->manifest};
    }
    for (const auto& [name, value] : arguments.flags) {
        if (name == set_flag.name) {
            inputs.site.settings.emplace_back(value);
        } else if (name == dump_flag.name) {
            inputs.site.dumps.emplace_back(value);
        } else if (name == nodes_flag.name) {
            inputs.site.slurm_conf = value;
        } else if (name == capacity_flag.name) {
            inputs.site.capacity = value;
        }
    }
    return inputs;
}

Result<select::Trace> load_trace(const Inputs& inputs) {
    auto trace = read_site(inputs.site).and_then([&](select::Site site) {
        return read_trace(inputs.trace, std::move(site),
                          inputs.manifest ? std::optional(inputs.manifest->begin) : std::nullopt);
    });
    if (trace && inputs.arrivals != 1.0) {
        scale_arrivals(*trace, inputs.arrivals);
    }
    return trace;
}

std::vector<std::string> describe(const select::Trace& trace, bool names_lines) {
    const select::Workload& workload = trace.workload;
    std::vector<std::string> pools;
    for (const select::ResourceId id : used_resources(workload)) {
        const select::Resource& resource = workload.site.resources[id];
        pools.push_back(fmt::format("{}={}", resource.name, resource.capacity));
    }
    const auto nodes = workload.site.nodes.empty()
                           ? ""
                           : fmt::format("{} nodes with ", workload.site.nodes.size());
    std::vector<std::string> lines{fmt::format("{} jobs over {}, on {}{}", workload.jobs.size(),
                                               format_duration(span_of(workload)), nodes,
                                               fmt::join(pools, ","))};
    for (const auto& [verb, remarks] :
         {std::pair("Skipped", &trace.skipped), std::pair("Adjusted", &trace.adjusted)}) {
        for (const select::Remark& remark : *remarks) {
            lines.push_back(fmt::format("{} {}: {}", verb, remark.count, remark.what));
            lines.back() +=
                names_lines ? fmt::format(" (first on line {})", remark.first_line) : "";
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
    std::vector<Path> inputs(arguments.operands.begin(), arguments.operands.end());
    if (!inputs.empty() && is_directory(inputs.front(), missing)) {
        const std::filesystem::directory_iterator files(inputs.front(), missing);
        std::copy_if(begin(files), end(files), std::back_inserter(inputs), snapshot::is_saved_file);
    }
    for (const auto& [name, value] : arguments.flags) {
        if (name == dump_flag.name || name == nodes_flag.name) {
            inputs.emplace_back(value);
        }
    }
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
