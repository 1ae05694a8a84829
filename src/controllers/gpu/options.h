#pragma once

#include <string>

#include "gpu/placeholders.h"

namespace na::controllers {

struct PlaceholderOptions {
  std::string ns;
  std::string scheduler = "kai-scheduler";
  std::string image = "registry.k8s.io/pause:3.10";
  gpu::PlaceholderRules rules;
  // What a node is taken to have where none shows it.
  model::Amount card = 16 * model::kGi;
  model::PerResource<model::Amount> node{15'000, 56 * model::kGi};
};

}  // namespace na::controllers
