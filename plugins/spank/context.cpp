// What a feature sees of the submitting command, and of a step on its node.
#include "plugins/spank/context.hpp"

#include "common/installation.hpp"
#include "common/text.hpp"
#include "spank/preload/launch.hpp"

#include <unistd.h>

#include <cstdio>

namespace fathom::spank {
namespace {

// The libraries in LD_PRELOAD but for those with this file name, from whichever installation.
std::string preloads_without(const Step& step, std::string_view library) {
    const std::string preloads = step.get("LD_PRELOAD").value_or("");
    std::string kept;
    for (const auto entry : split(preloads, ": ")) {
        if (Path(entry).filename() != library) {
            kept += kept.empty() ? "" : ":";
            kept += entry;
        }
    }
    return kept;
}

bool starts_closed_container(const Step& step) {
    char** words = step.arguments();
    return words != nullptr &&
           preload::is_closed_container({words[0], nullptr, words, step.environment()},
                                        library_folder().native());
}

} // namespace

void tell_user(std::string_view message) {
    std::fputs(fmt::format("fathom: {}\n", message).c_str(), stderr);
}

Status Submission::send_hint(const char* name, const std::string& value) const {
    const auto code = spank_job_control_setenv(handle, name, value.c_str(), 1);
    if (code != ESPANK_SUCCESS) {
        return fail("cannot send {} with the job: {}", name, spank_strerror(code));
    }
    return {};
}

std::optional<std::string> Step::get(const char* variable) const {
    for (std::string value(256, '\0');; value.resize(value.size() * 16)) {
        const auto code =
            spank_getenv(handle, variable, value.data(), static_cast<int>(value.size()));
        if (code == ESPANK_SUCCESS) {
            return value.substr(0, value.find('\0'));
        }
        if (code != ESPANK_NOSPACE) {
            return std::nullopt;
        }
    }
}

void Step::set(const char* variable, const std::string& value) const {
    spank_setenv(handle, variable, value.c_str(), 1);
}

void Step::unset(const char* variable) const {
    spank_unsetenv(handle, variable);
}

char** Step::arguments() const {
    int count = 0;
    char** words = nullptr;
    spank_get_item(handle, S_JOB_ARGV, &count, &words);
    return count > 0 ? words : nullptr;
}

char** Step::environment() const {
    char** variables = nullptr;
    spank_get_item(handle, S_JOB_ENV, &variables);
    return variables;
}

void Step::preload(std::string_view library) const {
    // The loader complains at every exec about a preload that is missing.
    const Path path = library_folder() / library;
    if (::access(path.c_str(), R_OK) != 0 || starts_closed_container(*this)) {
        do_not_preload(library);
        return;
    }
    const std::string others = preloads_without(*this, library);
    set("LD_PRELOAD", others.empty() ? path.native() : others + ":" + path.native());
    // The preloads give AddressSanitizer this default, but a program may bring defaults of its own.
    constexpr std::string_view any_order = "verify_asan_link_order=0";
    if (const auto options = get("ASAN_OPTIONS").value_or("");
        options.find(any_order) == std::string::npos) {
        set("ASAN_OPTIONS", fmt::format("{}{}{}", any_order, options.empty() ? "" : ":", options));
    }
}

void Step::do_not_preload(std::string_view library) const {
    if (get("LD_PRELOAD").value_or("").find(library) == std::string::npos) {
        return;
    }
    if (const std::string others = preloads_without(*this, library); others.empty()) {
        unset("LD_PRELOAD");
    } else {
        set("LD_PRELOAD", others);
    }
}

} // namespace fathom::spank
