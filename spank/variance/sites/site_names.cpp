// Finds the function and source line of each call site in a step's recordings.
#include "spank/variance/sites/site_names.hpp"

#include "spank/variance/analysis/recording_reader.hpp"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <map>

namespace fathom::variance {
namespace {

// For each file, its sites by offset.
using Sites = std::map<std::string, std::map<std::uint32_t, std::string>>;

// A container may have had another file under the same path.
bool is_same_file(const Module& module) {
    struct stat status {};
    return module.path.back() == '\0' && ::stat(module.path.data(), &status) == 0 &&
           status.st_size == module.size && status.st_mtime == module.modified;
}

void add_sites(const Recording& recording, Sites& sites) {
    std::array<bool, max_modules> usable{};
    for (std::uint32_t index = 0; index < max_modules; ++index) {
        usable[index] = is_same_file(recording.modules[index]);
    }
    for (const Series& series : series_of(recording)) {
        for (const Site site : {series.from, series.to}) {
            if (site.module < max_modules && usable[site.module]) {
                sites[recording.modules[site.module].path.data()][site.offset] =
                    address_of(recording, site);
            }
        }
    }
}

// The step waits for this, so files are mapped and only the pages with sites are read.
void add_sites(const Path& path, Sites& sites) {
    const auto file = open_file(path, O_RDONLY | O_NONBLOCK);
    std::error_code ignored;
    if (!file || std::filesystem::file_size(path, ignored) != sizeof(Recording)) {
        return;
    }
    void* memory = ::mmap(nullptr, sizeof(Recording), PROT_READ, MAP_PRIVATE, file->get(), 0);
    if (memory != MAP_FAILED) {
        add_sites(*static_cast<const Recording*>(memory), sites);
        ::munmap(memory, sizeof(Recording));
    }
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
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(step_folder, ignored)) {
        if (entry.path().filename().native().starts_with(recording_prefix)) {
            add_sites(entry.path(), sites);
        }
    }
    std::string lines;
    for (const auto& [path, offsets] : sites) {
        lines += names_in(path, offsets);
    }
    return lines;
}

} // namespace fathom::variance
