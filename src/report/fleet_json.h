#pragma once

#include "json/value.h"
#include "report/fleet.h"

namespace na::report {

/// Compact JSON that is safe on a terminal: control and bidirectional characters are escaped.
std::string json_text(const json::Value& value);

json::Value to_json(const backtest::Score& score);

/// In cores and bytes. The page is drawn from this too, with whatever charts the fleet has.
json::Value to_json(const sizing::FixedSize& fixed, model::Resource resource);
json::Value to_json(const Fleet& fleet);

}  // namespace na::report
