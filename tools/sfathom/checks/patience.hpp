// Keeps a store that hangs from hanging sfathom check.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/time.hpp"

#include <future>
#include <thread>

namespace fathom::cli {

// Runs `look`, which returns a Result, on a thread that is left behind if the store does not
// answer. So `look` must own all that it uses.
template <typename Look>
auto unless_hung(const Path& store, const Look& look) -> decltype(look()) {
    constexpr Seconds patience{5};
    std::packaged_task task([look] { return without_exceptions(look); });
    auto answer = task.get_future();
    std::thread(std::move(task)).detach();
    if (answer.wait_for(patience) == std::future_status::timeout) {
        return Failure(Error{fmt::format("the store {} hangs: it has not answered for {} s",
                                         store.native(), patience.count()),
                             ETIMEDOUT});
    }
    return answer.get();
}

} // namespace fathom::cli
