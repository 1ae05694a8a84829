#pragma once

#include "sources/prometheus/api.h"

namespace na::scan {

/// Waits out an overloaded or restarting server, and after a 429 sends one query at a time. Once
/// the server seems gone for good, it fails at once. Safe to share between threads.
sources::Transport with_retries(sources::Transport inner, Duration first_wait = 250ms);

}  // namespace na::scan
