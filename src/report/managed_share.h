#pragma once

#include <map>
#include <string>

#include "json/value.h"
#include "model/resource.h"

namespace na::report {

using Requested = model::PerResource<model::Amount>;

/// How much of what running pods request the operator would size, both up and down.
struct ManagedShare {
  struct Rest {
    Requested requested;
    std::string explanation;
  };

  Requested managed;
  Requested with_limits_follow;      ///< What `limits: Follow` would add to that.
  std::map<std::string, Rest> rest;  ///< By reason.

  void leave_out(std::string_view reason, std::string_view explanation, Requested requested);
  ManagedShare& operator+=(const ManagedShare& other);
  Requested total() const;

  /// "It would manage 80% of ...", with the setting that would add to that, if one would.
  std::string summary() const;
  /// What is left out, as a table.
  std::string rest_table() const;
  json::Value to_json() const;
};

/// As cells for the columns CORES and GiB.
std::string cores_cell(Requested requested);
std::string gib_cell(Requested requested);
json::Value requested_json(Requested requested);

}  // namespace na::report
