#pragma once

#include <mutex>
#include <stop_token>

#include "base/result.h"
#include "base/time.h"

namespace na {

/// Locks a mutex that another thread may hold for as long as a person takes to log in.
inline Result<std::unique_lock<std::mutex>> lock_unless_stopped(std::mutex& mutex,
                                                                const std::stop_token& stop) {
  std::unique_lock lock(mutex, std::try_to_lock);
  while (!lock) {
    if (!sleep_for(1ms, stop)) return fail("stopping");
    (void)lock.try_lock();
  }
  return lock;
}

}  // namespace na
