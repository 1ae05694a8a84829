#include "api/core/boosts.h"

#include "api/core/containers.h"
#include "json/value.h"

namespace na::api {

void add_boosts(json::View metadata, std::vector<model::Container>& containers) {
  const json::View annotation = metadata["annotations"][kBoostAnnotation];
  if (!annotation) return;
  const auto record = json::Document::parse(annotation.text());
  for (model::Container& container : containers) {
    const json::View own = record ? (*record)[container.name] : json::View();
    const auto request = decode_amount(model::Resource::kCpu, own["request"]);
    const auto limit = decode_amount(model::Resource::kCpu, own["limit"]);
    if (request && limit) container.boosted_from = {*request, *limit};
  }
}

std::string boost_record(const std::vector<model::Container>& containers) {
  json::Value record;
  for (const model::Container& container : containers) {
    if (const std::optional<model::Size>& from = container.boosted_from) {
      record[container.name] = {{"request", format(model::Resource::kCpu, from->request)},
                                {"limit", format(model::Resource::kCpu, from->limit)}};
    }
  }
  return record.is_null() ? "" : json::dump(record);
}

}  // namespace na::api
