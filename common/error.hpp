// How failures travel: as values whose message names the place, the cause and the remedy.
#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace fathom {

struct Error {
    std::string message;
    int code = 0; // errno, where a system call failed
};

template <typename T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;
using Failure = tl::unexpected<Error>;

template <typename... Args>
[[nodiscard]] Failure fail(fmt::format_string<Args...> format, Args&&... args) {
    return Failure(Error{fmt::format(format, std::forward<Args>(args)...)});
}

// As fail(), followed by what errno says.
template <typename... Args>
[[nodiscard]] Failure fail_errno(fmt::format_string<Args...> format, Args&&... args) {
    const int code = errno;
    return Failure(Error{fmt::format(format, std::forward<Args>(args)...) + ": " +
                             std::generic_category().message(code),
                         code});
}

// Passes a failed result up to a caller that returns another type.
template <typename T>
[[nodiscard]] Failure failure_of(const Result<T>& result) {
    return Failure(result.error());
}

// Runs `work`, which returns a Result, at a boundary that no exception may cross.
template <typename Work>
auto without_exceptions(Work&& work) noexcept -> decltype(work()) {
    try {
        return work();
    } catch (const std::exception& exception) {
        return Failure(Error{exception.what()});
    } catch (...) {
        return Failure(Error{"unknown error"});
    }
}

} // namespace fathom
