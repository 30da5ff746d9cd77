// The table of policies.
#include "select/policy.hpp"

#include "select/mrsch/mrsch.hpp"
#include "select/plan/plan.hpp"

#include <array>

namespace fathom::select {
namespace {

constexpr std::array kinds{
    PolicyKind{"plan", "short jobs first, with a bound on every wait", make_plan},
    PolicyKind{"mrsch", "a network that predicts what each choice will bring", make_mrsch},
};

} // namespace

std::span<const PolicyKind> policy_kinds() {
    return kinds;
}

Result<std::unique_ptr<Policy>> make_policy(std::string_view name, const PolicyOptions& options) {
    std::string names;
    for (const PolicyKind& kind : kinds) {
        if (kind.name == name) {
            return kind.make(options);
        }
        names += names.empty() ? "" : ", ";
        names += kind.name;
    }
    return fail("there is no policy '{}': choose one of {}", name, names);
}

} // namespace fathom::select
