#include "api/core/sizing_annotations.h"

#include <algorithm>

#include "base/text.h"

namespace na::api {
namespace {

using AnnotatedBound = model::SizingAnnotations::Bound;

constexpr std::string_view kMinAnnotation = "autoscaling.plural.sh/min";
constexpr std::string_view kMaxAnnotation = "autoscaling.plural.sh/max";
constexpr std::string_view kExcludeAnnotation = "autoscaling.plural.sh/exclude-containers";

std::vector<std::string_view> items_of(json::View annotation) {
  std::vector<std::string_view> items = split(annotation.text(), ',');
  std::ranges::transform(items, items.begin(), trim);
  std::erase(items, "");
  return items;
}

/// "cpu=200m" or "app.memory=1Gi".
Result<AnnotatedBound> parse_bound(std::string_view item, bool is_max) {
  const std::vector<std::string_view> sides = split(item, '=');
  const std::vector<std::string_view> names = split(trim(sides.front()), '.');
  const auto named = value_in(model::kResourceNames, names.back());
  if (sides.size() != 2 || names.size() > 2 || !named)
    return fail("{} is not like cpu=200m or app.memory=1Gi", excerpt(item));
  const model::Resource resource = *named;
  const model::Amount amount = amount_of(resource, NA_TRY(Quantity::parse(trim(sides.back()))));
  if (amount < granule(resource))
    return fail("{} must be at least {}", excerpt(item), format(resource, granule(resource)));
  return AnnotatedBound{std::string(names.size() == 2 ? names.front() : ""), resource, is_max,
                        amount};
}

bool is_below_its_min(const AnnotatedBound& max, const std::vector<AnnotatedBound>& bounds) {
  return max.is_max && std::ranges::any_of(bounds, [&](const AnnotatedBound& min) {
           return !min.is_max && min.container == max.container && min.resource == max.resource &&
                  min.amount > max.amount;
         });
}

}  // namespace

model::SizingAnnotations decode_sizing_annotations(json::View metadata) {
  const json::View annotations = metadata["annotations"];
  model::SizingAnnotations found;
  for (const std::string_view key : {kMinAnnotation, kMaxAnnotation}) {
    for (const std::string_view item : items_of(annotations[key])) {
      Result<AnnotatedBound> bound = parse_bound(item, key == kMaxAnnotation);
      if (bound && is_below_its_min(*bound, found.bounds))
        bound = fail("{} is below the min", excerpt(item));
      if (bound) found.bounds.push_back(*bound);
      if (!bound && found.error.empty())
        found.error = fmt::format("{}: {}", key, bound.error().message);
    }
  }
  for (const auto& [key, value] : annotations.members()) {
    for (const std::string_view known : {kMinAnnotation, kMaxAnnotation, kExcludeAnnotation}) {
      if (key != known && key.starts_with(known.substr(0, kMinAnnotation.size())))
        found.error = fmt::format("{} is not known; did you mean {}?", excerpt(key), known);
    }
  }
  std::ranges::stable_partition(found.bounds,
                                [](const AnnotatedBound& one) { return one.container.empty(); });
  for (const std::string_view name : items_of(annotations[kExcludeAnnotation]))
    found.excluded.emplace_back(name);
  return found;
}

}  // namespace na::api
