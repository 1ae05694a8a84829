#pragma once

#include "api/codec/fields.h"
#include "model/window.h"

namespace na::api {

struct WindowSizeSpec {
  std::optional<double> extra_percent;
  std::optional<Quantity> min;
};

/// An item of `resize.windows`.
struct WindowSpec {
  std::string name;
  std::string time_zone;
  std::string start;
  std::string end;
  std::string schedule;
  std::optional<Duration> duration;
  std::optional<Duration> lead;
  model::PerResource<std::optional<WindowSizeSpec>> sizes;
  std::optional<bool> ignore_usage;
};

void describe(Fields& fields, WindowSpec& window);

/// An error begins with the field's name.
Result<model::Window> window_of(const WindowSpec& spec);

}  // namespace na::api
