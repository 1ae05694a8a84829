#pragma once

#include <ostream>

#include "model/pod.h"
#include "model/reason.h"

namespace na::model {

inline std::ostream& operator<<(std::ostream& out, Size size) {
  return out << "request " << size.request << ", limit " << size.limit;
}

inline std::ostream& operator<<(std::ostream& out, Reason reason) { return out << name_of(reason); }

}  // namespace na::model
