// A policy together with the file that keeps what it has learned across restarts.
#pragma once

#include "common/settings.hpp"
#include "select/policy.hpp"

namespace fathom::live {

class Learning {
public:
    // Fails if the policy cannot be made, as with a damaged model.
    static Result<Learning> open(const Settings& settings, const Path& state_folder);

    // A damaged file is set aside under another name, and the policy starts afresh.
    Status restore();
    [[nodiscard]] Status save() const;

    [[nodiscard]] select::Policy& policy() const { return *policy_; }

private:
    Learning(std::unique_ptr<select::Policy> policy, Path file)
        : policy_(std::move(policy)), file_(std::move(file)) {}

    std::unique_ptr<select::Policy> policy_;
    Path file_;
};

} // namespace fathom::live
