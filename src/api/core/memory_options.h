#pragma once

#include <string_view>

#include "model/pod.h"

namespace na::api {

/// Adds the heaps and caches that `text` promises: command lines and NAME=value, with spaces
/// between. Scripts pass options on in ways that we cannot follow, so the largest anywhere counts.
/// An option whose value is not a number makes the heap unknown.
void add_memory_options(std::string_view text, model::Runtime& runtime);

}  // namespace na::api
