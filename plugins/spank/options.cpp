// Offers the features' options to Slurm, and keeps their values.
#include "plugins/spank/options.hpp"

#include "common/text.hpp"
#include "plugins/spank/feature.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace fathom::spank {
namespace {

struct Choice {
    const Option* option;
    std::optional<std::string> by_user;
    std::optional<std::string> by_site;
};

bool switched_off = false;

std::vector<Choice>& choices() {
    static std::vector<Choice> all = [] {
        std::vector<Choice> list;
        for (const Feature& feature : features()) {
            for (const Option& option : feature.options) {
                list.push_back({&option});
            }
        }
        std::ranges::sort(
            list, {}, [](const Choice& choice) { return std::string_view(choice.option->name); });
        return list;
    }();
    return all;
}

Choice* find_choice(std::string_view name) {
    const auto found = std::ranges::find_if(
        choices(), [&](const Choice& choice) { return name == choice.option->name; });
    return found == choices().end() ? nullptr : &*found;
}

// An option without a value reaches other processes as "" or, printed by Slurm, as "(null)".
std::string value_or_bare(const Option& option, std::string_view value) {
    const bool bare = option.bare_value != nullptr && (value.empty() || value == "(null)");
    return std::string(bare ? option.bare_value : value);
}

Status check(const Option& option, const std::string& value, std::string_view spelling) {
    return option.check(value).map_error([&](const Error& error) {
        return Error{fmt::format("{}={}: {}", spelling, value, error.message)};
    });
}

Status check(const Choice& choice) {
    return check(*choice.option, *choice.by_user, fmt::format("--{}", choice.option->name));
}

int on_option(int index, const char* value, int remote) {
    const Status taken = without_exceptions([&] {
        Choice& choice = choices().at(index);
        choice.by_user = value_or_bare(*choice.option, value != nullptr ? value : "");
        // A failure in slurmstepd would drain the node; settle_options fails the job instead.
        return remote != 0 ? Status() : check(choice);
    });
    if (!taken) {
        slurm_error("fathom: %s", taken.error().message.c_str());
    }
    return taken ? 0 : -1;
}

std::string underscored(const Option& option) {
    std::string name = option.name;
    std::ranges::replace(name, '-', '_');
    return name;
}

// Slurm hands an option down to a job in this variable. Its commands read it after our init hook
// and before their command line, which is the only way for a plugin to set an option.
std::string carrier_of(const Option& option) {
    return "SLURM_SPANK__SLURM_SPANK_OPTION_fathom_" + underscored(option);
}

std::string_view variable_prefix() {
    if (spank_context() == S_CTX_LOCAL) {
        return "SLURM_";
    }
    return std::strstr(program_invocation_short_name, "salloc") ? "SALLOC_" : "SBATCH_";
}

} // namespace

std::optional<std::string> option_value(std::string_view name) {
    const Choice* choice = find_choice(name);
    if (choice == nullptr) {
        return std::nullopt;
    }
    return choice->by_user ? choice->by_user : choice->by_site;
}

bool user_chose(std::string_view name) {
    const Choice* choice = find_choice(name);
    return choice != nullptr && choice->by_user;
}

Status register_options(spank_t handle) {
    for (int index = 0; const Choice& choice : choices()) {
        const Option& option = *choice.option;
        spank_option offer{const_cast<char*>(option.name),
                           const_cast<char*>(option.form),
                           const_cast<char*>(option.help),
                           option.bare_value != nullptr ? 2 : 1,
                           index++,
                           on_option};
        if (const auto code = spank_option_register(handle, &offer); code != ESPANK_SUCCESS) {
            return fail("cannot offer --{}: {}", option.name, spank_strerror(code));
        }
    }
    return {};
}

void read_site_defaults(std::span<char*> arguments) {
    for (const char* argument : arguments) {
        const auto [name, typed] = split_once(argument, '=');
        if (equal_ignoring_case(argument, "off")) {
            switched_off = true;
            continue;
        }
        Choice* choice = find_choice(lowercase(name));
        if (choice == nullptr) {
            slurm_error("fathom: plugstack.conf: '%s' is not one of Fathom's options", argument);
            continue;
        }
        const std::string value = value_or_bare(*choice->option, typed);
        if (const Status valid = check(*choice->option, value, name)) {
            choice->by_site = value;
        } else {
            slurm_error("fathom: plugstack.conf: %s", valid.error().message.c_str());
        }
    }
}

bool is_switched_off() {
    return switched_off;
}

void read_option_variables() {
    for (const Choice& choice : choices()) {
        std::string variable = std::string(variable_prefix()) + underscored(*choice.option);
        std::ranges::transform(variable, variable.begin(), ::toupper);
        if (const char* typed = std::getenv(variable.c_str())) {
            ::setenv(carrier_of(*choice.option).c_str(), typed, 1);
        }
    }
}

Status settle_options(const Step& step) {
    for (Choice& choice : choices()) {
        // Under --export=NONE, Slurm 22.05 calls no option's callback for the batch step.
        if (!choice.by_user && step.step_id == batch_step) {
            if (const auto carried = step.get(carrier_of(*choice.option).c_str())) {
                choice.by_user = value_or_bare(*choice.option, *carried);
            }
        }
        if (auto valid = choice.by_user ? check(choice) : Status(); !valid) {
            return valid;
        }
    }
    return {};
}

} // namespace fathom::spank

const fathom::spank::Option* fathom_spank_option(std::size_t index) {
    const auto& all = fathom::spank::choices();
    return index < all.size() ? all[index].option : nullptr;
}
