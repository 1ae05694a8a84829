#pragma once

#include "base/result.h"

// What a failed call means for the next one. Every Error is exactly one of these three.

namespace na::kube {

inline constexpr int kUnauthorized = 401;
inline constexpr int kForbidden = 403;
inline constexpr int kNotFound = 404;
inline constexpr int kConflict = 409;
inline constexpr int kGone = 410;
inline constexpr int kTooManyRequests = 429;

/// The object changed or went away after we read it. The watch will show how.
inline bool is_race(const Error& error) {
  return error.status == kConflict || error.status == kNotFound;
}

/// The server is down or busy, or our credential is due to be renewed. The same call may succeed
/// later, and a write may have been made although no answer says so.
inline bool is_outage(const Error& error) {
  return error.status < 400 || error.status >= 500 || error.status == kUnauthorized ||
         error.status == kTooManyRequests;
}

/// The server has judged this very request, and would judge it the same way again.
inline bool is_refusal(const Error& error) { return !is_race(error) && !is_outage(error); }

}  // namespace na::kube
