#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace na {

/// What code needs to know of a failure that has no HTTP status. It never reads the message.
enum class ErrorKind : std::uint8_t {
  kOther,
  kTimeout,   ///< The request was sent, and no whole answer came in time.
  kCutOff,    ///< The connection ended before the reply did.
  kTooLarge,  ///< The reply is larger than we will hold.
  kNoData,    ///< Nothing went wrong, but there is nothing to work with.
};

/// Why something failed, in words a user can act on.
struct Error {
  std::string message;
  int status = 0;  ///< The HTTP status, when a server refused.
  ErrorKind kind = ErrorKind::kOther;
};

template <class T = void>
using Result = std::expected<T, Error>;

template <class... Args>
std::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

template <class... Args>
std::unexpected<Error> fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::format(format, std::forward<Args>(args)...), 0, kind});
}

/// Puts `context: ` before the message of a failure.
template <class T>
Result<T> within(std::string_view context, Result<T> result) {
  if (!result) result.error().message.insert(0, std::string(context) + ": ");
  return result;
}

}  // namespace na

#define NA_TRY_AS(name, ...)                                      \
  __extension__({                                                 \
    auto name = (__VA_ARGS__);                                    \
    if (!(name)) return std::unexpected(std::move(name).error()); \
    *std::move(name);                                             \
  })
#define NA_PASTE(a, b) a##b
#define NA_UNIQUE(prefix, counter) NA_PASTE(prefix, counter)

/// The value of a Result; on failure, returns the error from the enclosing function.
#define NA_TRY(...) NA_TRY_AS(NA_UNIQUE(tried_, __COUNTER__), __VA_ARGS__)
