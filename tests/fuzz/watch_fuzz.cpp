// Whatever a list and a watch bring, a relist of nothing leaves only the memory of killed pods.

#include <cstdlib>

#include "api/core/objects.h"
#include "api/crd/autoscaler.h"
#include "base/text.h"
#include "cluster/pod_store.h"
#include "json/list_splitter.h"
#include "kube/watcher.h"

namespace na {
namespace {

/// Every kind's decoder gets to see every object.
model::Pod decode(json::View object) {
  (void)api::decode_autoscaler(object).status.unpack();
  (void)Packed(api::decode_workload(model::kDeployment, object)).unpack();
  return api::decode_pod(object);
}

bool behaves(std::string_view text) {
  cluster::PodStore store(decode);
  kube::Watcher watcher("/pods", store);
  const std::vector<std::string_view> lines = split(text, '\n');
  json::ListSplitter splitter(std::bind_front(&kube::Watcher::on_item, &watcher));
  if (const auto page = splitter.add(lines.front()).and_then([&] { return splitter.finish(); }))
    (void)watcher.on_page(page->root());
  for (const std::string_view line : std::span(lines).subspan(1)) {
    if (const Result<> taken = watcher.on_event(line); !taken) watcher.on_failure(taken.error());
  }
  store.begin_list();
  store.end_list();
  return store.load_on("n", "").all == cluster::PodStore::Amounts() &&
         store.with_scheduling().empty() && store.owned_by("a", "o").empty() &&
         store.has_any_of("a", "o") != store.killed_and_gone("o").empty();
}

}  // namespace
}  // namespace na

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (!na::behaves({data, size})) std::abort();
  return 0;
}
