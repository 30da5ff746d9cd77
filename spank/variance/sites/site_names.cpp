// Finds the function and source line of each call site in a step's recordings.
#include "spank/variance/sites/site_names.hpp"

#include "spank/variance/analysis/wanted_sites.hpp"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <memory>

namespace fathom::variance {
namespace {

// For each file, its sites by offset.
using Sites = std::map<std::string, std::map<std::uint32_t, std::string>>;

// A container may have had another file under the same path.
bool is_same_file(const WantedSite& site) {
    struct stat status {};
    return ::stat(site.path.c_str(), &status) == 0 && status.st_size == site.size &&
           status.st_mtime == site.modified;
}

// In this order, since fathomd lists a program's sites before it removes its file.
std::set<WantedSite> wanted_in(const Path& step_folder) {
    StepFolder folder{.path = step_folder};
    folder.step.job.uid = ::geteuid();
    std::set<WantedSite> wanted;
    for (const std::string& name : folder.list(recording_prefix)) {
        if (const auto program = folder.read(name, largest_recording).and_then(read_recording)) {
            wanted.merge(sites_of(*program));
        }
    }
    wanted.merge(sites_left(step_folder));
    return wanted;
}

// Without parameters, and without what the compiler adds to a clone.
std::string readable(const char* symbol) {
    const std::unique_ptr<char, void (*)(void*)> demangled(
        abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
    std::string name = demangled && symbol[0] == '_' ? demangled.get() : symbol;
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) {
        name.erase(at, anonymous.size());
    }
    return name.substr(0, name.find_first_of("(.\t\n"));
}

std::string name_at(Dwfl_Module* module, Dwarf_Addr address, const std::string& fallback) {
    GElf_Off offset = 0;
    GElf_Sym symbol{};
    const char* function =
        dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
    if (function == nullptr || offset >= symbol.st_size) {
        return "";
    }
    int number = 0;
    Dwfl_Line* line = dwfl_module_getsrc(module, address);
    const char* source = dwfl_lineinfo(line, nullptr, &number, nullptr, nullptr, nullptr);
    if (source == nullptr) {
        return fmt::format("{} ({})", readable(function), fallback);
    }
    return fmt::format("{} ({}:{})", readable(function), Path(source).filename().native(), number);
}

std::string names_in(const std::string& path, const Sites::mapped_type& sites) {
    static const Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_standard_find_debuginfo};
    const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&callbacks), dwfl_end);
    Dwfl_Module* module = dwfl_report_elf(session.get(), "", path.c_str(), -1, 0, true);
    dwfl_report_end(session.get(), nullptr, nullptr);
    std::string lines;
    for (const auto& [offset, address] : sites) {
        // A return address may already belong to the next line.
        const std::string name = module != nullptr ? name_at(module, offset - 1, address) : "";
        lines += name.empty() ? "" : fmt::format("{}\t{}\n", address, name);
    }
    return lines;
}

} // namespace

std::string name_sites(const Path& step_folder) {
    Sites sites;
    for (const WantedSite& site : wanted_in(step_folder)) {
        if (is_same_file(site)) {
            sites[site.path][site.offset] = address_of(site.path, site.offset);
        }
    }
    std::string lines;
    for (const auto& [path, offsets] : sites) {
        lines += names_in(path, offsets);
    }
    return lines;
}

} // namespace fathom::variance
