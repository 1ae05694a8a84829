#pragma once

#include <string>

#include "engine/decision.h"

// Snapshots and decisions as text, with a line for each field that is set. Two are equal if their
// text is, so a diff of the text shows why they are not.

namespace na::engine {

std::string to_text(const Snapshot& snapshot);
std::string to_text(const Decision& decision);

inline bool operator==(const Snapshot& a, const Snapshot& b) { return to_text(a) == to_text(b); }
inline bool operator==(const Decision& a, const Decision& b) { return to_text(a) == to_text(b); }

}  // namespace na::engine
