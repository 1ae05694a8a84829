#pragma once

#include <cstdint>
#include <string>

#include "model/reason.h"

namespace na::controllers {

/// How one step of the loop went: the makings of a condition.
struct ConditionState {
  enum class Kind : std::uint8_t {
    kGood,
    kCaveat,   ///< True, with something that the user should know.
    kWaiting,  ///< False, as expected.
    kProblem,  ///< False, and worth a warning.
  };

  Kind kind = Kind::kGood;
  std::string reason;
  std::string message;

  static ConditionState good(std::string reason, std::string message) {
    return {Kind::kGood, std::move(reason), std::move(message)};
  }
  static ConditionState waiting(std::string reason, std::string message) {
    return {Kind::kWaiting, std::move(reason), std::move(message)};
  }
  static ConditionState problem(std::string reason, std::string message) {
    return {Kind::kProblem, std::move(reason), std::move(message)};
  }

  /// A problem if waiting will not help.
  static ConditionState of(model::Reason reason, const std::string& detail) {
    return {is_obstacle(reason) ? Kind::kProblem : Kind::kWaiting, std::string(name_of(reason)),
            std::string(explain(reason)) + (detail.empty() ? "" : ": ") + detail};
  }

  bool holds() const { return kind == Kind::kGood || kind == Kind::kCaveat; }
  /// Whether it is the one to report, of two.
  bool outranks(const ConditionState& other) const {
    return holds() != other.holds() ? other.holds()
                                    : kind == Kind::kProblem && other.kind != Kind::kProblem;
  }
  bool warns() const { return kind == Kind::kCaveat || kind == Kind::kProblem; }
};

}  // namespace na::controllers
