#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"
#include "http/message.h"
#include "json/view.h"

// What a failed query means. Servers use one status for opposite causes: Thanos answers 422 both
// to a query over its limits and when a store is down.
namespace na::sources {

enum class Failure : std::uint8_t {
  kTooLarge,     ///< It names a limit.
  kTimeout,      ///< The query is too large, or the server is stuck.
  kUnexplained,  ///< It may be either of those.
  kUnavailable,  ///< Busy or down, whatever is asked.
  kPartial,      ///< It answered, but some data may be missing.
  kOther,
};

/// For an Error of a Transport, or of this file.
Failure failure_of(const Error& error);

/// Whether the same query over less data might succeed.
bool asks_for_less(const Error& error);

/// For a response that holds no answer. The message has the server's status, and `Error::status`
/// the standard one for the cause.
Error refusal(const http::Response& response, const std::vector<std::string>& secrets);

/// Fails if a successful reply says that it may lack data.
Result<> check_complete(json::View reply, const std::vector<std::string>& secrets);

/// `text` with each secret struck out, fit to show.
std::string redact(std::string_view text, const std::vector<std::string>& secrets);

}  // namespace na::sources
