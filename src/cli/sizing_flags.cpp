#include "cli/sizing_flags.h"

#include <algorithm>

#include "api/codec/codec.h"
#include "api/crd/autoscaler.h"
#include "base/system.h"
#include "json/yaml.h"

namespace na::cli {
namespace {

Result<api::Spec> parse_manifest(std::string_view text) {
  auto documents = NA_TRY(json::parse_yaml(text));
  std::erase_if(documents, [](const json::Document& document) {
    return document["kind"].text() != api::kAutoscalerKind;
  });
  if (documents.size() != 1)
    return fail("holds {} NeuralAutoscalers; one is needed", documents.size());
  api::Spec spec = NA_TRY(api::decode<api::Spec>(documents.front()["spec"], "spec"));
  NA_TRY(api::settings_of(spec));
  return spec;
}

template <class T>
T& present(std::optional<T>& section) {
  return section ? *section : section.emplace();
}

Result<api::Spec> read_manifest(const SizingFlags& flags) {
  if (flags.manifest.empty()) return api::Spec{.resize = api::ResizeSpec{.container_name = "*"}};
  return within(flags.manifest, parse_manifest(NA_TRY(read_file(flags.manifest))));
}

void list_both_resources(api::ResizeSpec& resize) {
  present(present(resize.resources).cpu);
  present(resize.resources->memory);
}

void override_resize(api::ResizeSpec& resize, const SizingFlags& flags) {
  if (flags.limits) resize.limits = flags.limits;
  if (flags.strategy) resize.strategy = flags.strategy;
  if (flags.node_room) resize.node_room = flags.node_room;
  if (flags.with_hpa) resize.with_hpa = flags.with_hpa;
  if (flags.replicas_ahead) resize.replicas_ahead = true;
  if (flags.min_change_percent) resize.min_change_percent = flags.min_change_percent;
  if (flags.risk_percent || flags.headroom_percent)
    resize.headroom_percent = flags.headroom_percent;
  // To list one resource is to stop resizing the other.
  const bool lists_any = resize.resources && (resize.resources->cpu || resize.resources->memory);
  if ((flags.risk_percent || flags.memory_headroom) && !lists_any) list_both_resources(resize);
  if (!resize.resources) return;
  auto& [cpu, memory] = *resize.resources;
  if (cpu && flags.risk_percent) cpu->risk_percent = flags.risk_percent;
  if (memory && flags.memory_headroom) memory->headroom = flags.memory_headroom;
  if (cpu && flags.min_change_percent) cpu->min_change_percent.reset();
  if (memory && flags.min_change_percent) memory->min_change_percent.reset();
}

api::Spec with_flags(api::Spec spec, const SizingFlags& flags) {
  if (flags.horizon) present(spec.forecast).horizon = flags.horizon;
  if (flags.step) present(spec.forecast).step = flags.step;
  if (flags.model) present(spec.forecast).model = flags.model;
  const bool tunes_resizing =
      flags.limits || flags.min_change_percent || flags.risk_percent || flags.headroom_percent;
  // A manifest without `resize` only recommends.
  if (tunes_resizing && !spec.resize)
    spec.resize = api::ResizeSpec{.container_name = "*", .dry_run = true};
  if (spec.resize) override_resize(*spec.resize, flags);
  return spec;
}

}  // namespace

Result<Sizing> sizing_from(const SizingFlags& flags) {
  const api::Spec written = NA_TRY(read_manifest(flags));
  api::Spec widened = written;
  present(widened.resize).container_name = "*";
  list_both_resources(*widened.resize);
  model::Settings backtest = NA_TRY(api::settings_of(with_flags(widened, flags)));
  backtest.memory_is_listed =
      written.resize && written.resize->resources && written.resize->resources->memory;
  return Sizing{with_flags(written, flags), std::move(backtest)};
}

}  // namespace na::cli
