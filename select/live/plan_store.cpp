// Where the plan is kept.
#include "select/live/plan_store.hpp"

#include <unistd.h>

namespace fathom::live {

Path spooled_plan_path(const Settings& settings) {
    return settings.spool / "plan" / "latest";
}

Path published_plan_folder(const Path& store) {
    return store / "plan";
}

Status spool_plan(const Settings& settings, const Plan& plan) {
    const Status written = replace_file(spooled_plan_path(settings), format_plan(plan), 0640,
                                        Durability::survives_kill);
    if (!written) {
        return fail("{}; has fathomd run on this host?", written.error().message);
    }
    return {};
}

Result<Plan> read_plan_file(const Path& path) {
    return read_file(path, plan_size_limit).and_then([&](const std::string& text) {
        return parse_plan(text).map_error([&](const Error& error) {
            return Error{fmt::format("{}: {}", path.string(), error.message)};
        });
    });
}

Result<Plan> read_plan_summary(const Path& store) {
    return read_plan_file(published_plan_folder(store) / "summary");
}

Result<Plan> read_plan(const Path& store) {
    const Path folder = published_plan_folder(store);
    auto plan = read_plan_file(folder / "jobs");
    if (plan || plan.error().code != EACCES) {
        return plan;
    }
    plan = read_plan_file(folder / std::to_string(::getuid()));
    return plan || plan.error().code != ENOENT ? plan : read_plan_summary(store);
}

} // namespace fathom::live
