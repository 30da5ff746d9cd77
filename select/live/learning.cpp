// A policy together with the file that keeps what it has learned across restarts.
#include "select/live/learning.hpp"

namespace fathom::live {
namespace {

constexpr std::size_t size_limit = std::size_t{256} << 20U;

} // namespace

Result<Learning> Learning::open(const Settings& settings, const Path& state_folder) {
    auto policy = select::make_policy(settings.policy, {settings.max_wait, settings.model});
    if (!policy) {
        return failure_of(policy);
    }
    return Learning(std::move(*policy), state_folder / ("fathom_" + settings.policy + "_state"));
}

Status Learning::restore() {
    const Status loaded = read_file(file_, size_limit).and_then([&](const std::string& saved) {
        return policy_->load(saved);
    });
    if (loaded || loaded.error().code == ENOENT) {
        return {};
    }
    const Path aside = Path(file_) += ".damaged";
    std::error_code ignored;
    std::filesystem::rename(file_, aside, ignored);
    return fail("learning afresh, with the old state in {}: {}", aside.string(),
                loaded.error().message);
}

Status Learning::save() const {
    const std::string saved = policy_->save();
    return saved.empty() ? Status() : replace_file(file_, saved, 0600);
}

} // namespace fathom::live
