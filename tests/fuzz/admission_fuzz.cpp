// Whatever pod is to be admitted, the patch for it is JSON, and the answer allows it.

#include <cstdlib>

#include "api/core/admission.h"
#include "api/core/objects.h"
#include "new_pods/admission.h"
#include "sizing/growth_limits.h"

namespace na {
namespace {

bool behaves(std::string_view text) {
  const auto review = json::Document::parse(text);
  if (!review) return true;
  const json::View object = (*review)["request"]["object"];
  const model::Pod pod = api::decode_pod(object);
  (void)api::owner_of(object);
  (void)api::second_owner_by_name(object);

  // A ledger that has a size for every container, so that the whole path is taken.
  model::StoredState stored;
  for (const model::Container& container : pod.containers) {
    for (const model::Resource resource : model::kResources) {
      stored.baselines.push_back(model::Baseline::of(container, resource));
      stored.new_pods.push_back(
          {container.name, resource, "", {500 * granule(resource), 900 * granule(resource)}, 3});
    }
  }
  const new_pods::AdmissionInput admission{
      stored,
      "",
      api::already_sized(object),
      {},
      sizing::growth_limits_at_admission(pod, {}, 1, {{400, model::kGi}})};
  const std::string patch =
      api::with_gate(object, api::new_pod_patch(object, size_new_pod(pod, admission)));
  const auto answer =
      json::Document::parse(api::admission_response((*review)["request"]["uid"].text(), patch));
  return (patch.empty() || json::Document::parse(patch)) && answer &&
         (*answer)["response"]["allowed"].boolean() == true;
}

}  // namespace
}  // namespace na

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (!na::behaves({data, size})) std::abort();
  return 0;
}
