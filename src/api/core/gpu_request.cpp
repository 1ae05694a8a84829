#include <algorithm>

#include "api/core/containers.h"
#include "api/core/scheduling.h"
#include "base/text.h"

namespace na::api {
namespace {

using model::Amount;

constexpr Amount kMostDevices = 1024;
constexpr Amount kMostMib = Amount{1} << 30;
constexpr std::string_view kPerContainer = "nvidia.com/container.";

Result<Amount> count_in(json::View annotations, std::string_view key, Amount most) {
  const auto count = parse_integer(annotations[key].text());
  if (count >= 1 && count <= most) return *count;
  return fail("{}: {} is not a whole number from 1 to {}", key, excerpt(annotations[key].text()),
              most);
}

Result<Amount> share_in(std::string_view text) {
  // A quantity is exact where a double is not, but "500m" is no fraction to KAI.
  const auto exact = Quantity::parse(text);
  const auto number = parse_double(text);
  if (!exact || !number || *number >= 1 || exact->micro() <= 0 || exact->micro() > model::kWholeGpu)
    return fail("gpu-fraction: {} is not a number between 0 and 1", excerpt(text));
  return exact->micro();
}

/// The sum over containers, in MiB; 0 if none has such a key. A request defaults to its limit.
Result<Amount> memory_by_container(json::View annotations) {
  Amount total = 0;
  for (const auto& [key, value] : annotations.members()) {
    const bool is_limit = key.ends_with(".gpu-memory.limit");
    if (!key.starts_with(kPerContainer) || !(is_limit || key.ends_with(".gpu-memory.request")))
      continue;
    if (is_limit && annotations[fmt::format("{}request", key.substr(0, key.rfind('.') + 1))])
      continue;
    const Amount bytes = decode_amount(model::Resource::kMemory, value).value_or(0);
    if (bytes == 0)
      return fail("{}: {} is not a quantity above 0, such as 2Gi", printable(key),
                  excerpt(value.text()));
    total += std::min(model::scale_up(bytes, 1, model::kMi), kMostMib);
  }
  return total;
}

}  // namespace

std::int64_t whole_gpus_of(json::View pod) {
  Amount gpus = 0;
  for (const json::View container : pod["spec"]["containers"].items()) {
    const json::View limit = container["resources"]["limits"][kGpuResource];
    gpus += std::min(decode_amount(model::Resource::kMemory, limit).value_or(0), kMostDevices);
  }
  return gpus;
}

Result<std::optional<model::GpuRequest>> decode_gpu_request(json::View pod) {
  const json::View annotations = pod["metadata"]["annotations"];
  const auto has = [&](std::string_view key) { return !annotations[key].text().empty(); };
  model::GpuRequest request{.memory_mib = NA_TRY(memory_by_container(annotations))};
  if (request.memory_mib == 0) {
    if (has("gpu-fraction") && has("gpu-memory"))
      return fail("gpu-fraction and gpu-memory exclude each other");
    if (has("gpu-fraction")) request.share = NA_TRY(share_in(annotations["gpu-fraction"].text()));
    if (has("gpu-memory"))
      request.memory_mib = NA_TRY(count_in(annotations, "gpu-memory", kMostMib));
  }
  const bool shares = request.share > 0 || request.memory_mib > 0;
  if (has("gpu-fraction-num-devices")) {
    if (!shares) return fail("gpu-fraction-num-devices needs gpu-fraction or gpu-memory");
    request.devices = NA_TRY(count_in(annotations, "gpu-fraction-num-devices", kMostDevices));
  }
  if (!shares) return std::nullopt;
  if (whole_gpus_of(pod) > 0)
    return fail("a share of a GPU and a {} limit exclude each other", kGpuResource);
  return request;
}

}  // namespace na::api
