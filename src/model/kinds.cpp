#include "model/kinds.h"

#include <algorithm>

#include <fmt/format.h>

namespace na::model {
namespace {

constexpr KindTraits kNoTraits;

std::uint8_t index_of(const KindTraits* traits) {
  return static_cast<std::uint8_t>(std::ranges::find(kKnownKinds, traits) - kKnownKinds.begin());
}

}  // namespace

const KindTraits* find_kind(std::string_view name) {
  const auto* found = std::ranges::find(kKnownKinds, name, &KindTraits::name);
  return found == kKnownKinds.end() ? nullptr : *found;
}

WorkloadKind::WorkloadKind(const KindTraits& known) : index_(index_of(&known)) {}

WorkloadKind::WorkloadKind(std::string_view group, std::string_view name) {
  const KindTraits* known = find_kind(name);
  index_ = index_of(known != nullptr && known->group == group ? known : nullptr);
  if (!is_known()) other_ = fmt::format("{}.{}", name, group);
}

const KindTraits& WorkloadKind::traits() const {
  return is_known() ? *kKnownKinds.at(index_) : kNoTraits;
}

std::string_view WorkloadKind::name() const {
  return is_known() ? traits().name : std::string_view(other_).substr(0, other_.find('.'));
}

}  // namespace na::model
