#include "api/core/boosts.h"

#include "api/core/containers.h"
#include "json/value.h"

namespace na::api {
namespace {

model::Size decode_cpu(json::View size) {
  return {decode_amount(model::Resource::kCpu, size["request"]).value_or(0),
          decode_amount(model::Resource::kCpu, size["limit"]).value_or(0)};
}

json::Value encode_cpu(model::Size size) {
  return {{"request", format(model::Resource::kCpu, size.request)},
          {"limit", format(model::Resource::kCpu, size.limit)}};
}

}  // namespace

void add_boosts(json::View metadata, std::vector<model::Container>& containers) {
  const json::View annotation = metadata["annotations"][kBoostAnnotation];
  if (!annotation) return;
  const auto record = json::Document::parse(annotation.text());
  for (model::Container& container : containers) {
    const json::View own = record ? (*record)[container.name] : json::View();
    if (!own["from"] || !own["to"]) continue;
    container.boost = {decode_cpu(own["from"]), decode_cpu(own["to"])};
    if (own["earlier"]) container.boost->earlier = decode_cpu(own["earlier"]);
  }
}

std::string boost_record(const std::vector<model::Container>& containers) {
  json::Value record;
  for (const model::Container& container : containers) {
    if (!container.boost) continue;
    json::Value& own = record[container.name] = {{"from", encode_cpu(container.boost->from)},
                                                 {"to", encode_cpu(container.boost->to)}};
    if (container.boost->earlier) own["earlier"] = encode_cpu(*container.boost->earlier);
  }
  return record.is_null() ? "" : json::dump(record);
}

}  // namespace na::api
