#include "api/crd/autoscaler.h"

#include <algorithm>

#include "api/codec/codec.h"
#include "api/core/containers.h"
#include "api/crd/policy.h"
#include "base/text.h"

namespace na::api {
namespace {

using model::Resource;

void override_with(model::ScaleDown& rule, const std::optional<ScaleDownSpec>& spec) {
  if (!spec) return;
  rule = {spec->interval.value_or(rule.interval), spec->max_percent.value_or(rule.max_percent),
          spec->min_history.value_or(rule.min_history), rule.must_pay && !spec->interval};
}

Result<> check_bounds(Resource resource, model::Amount min, model::Amount max,
                      const std::string& path) {
  if (max < granule(resource)) {
    return fail("{}.max: must be at least {}", path, format(resource, granule(resource)));
  }
  if (min > max) {
    return fail("{}.min: {} is above max ({})", path, format(resource, min), format(resource, max));
  }
  return {};
}

Result<model::ResourcePolicy> policy_of(Resource resource, const ResizeSpec& resize) {
  const ResourcesSpec listed = resize.resources.value_or(ResourcesSpec{});
  const std::optional<ResourceSpec> written = resource == Resource::kCpu
                                                  ? std::optional<ResourceSpec>(listed.cpu)
                                                  : std::optional<ResourceSpec>(listed.memory);
  const ResourceSpec own = written.value_or(ResourceSpec{});

  model::ResourcePolicy policy = model::kDefaultPolicies[resource];
  policy.resized = written || (!listed.cpu && !listed.memory);
  if (own.max) policy.max = amount_of(resource, *own.max);
  policy.min = own.min ? amount_of(resource, *own.min) : std::min(policy.min, policy.max);
  policy.min_change_percent =
      own.min_change_percent ? own.min_change_percent : resize.min_change_percent;
  for (model::ScaleDown* rule : {&policy.scale_down, &policy.scale_down_by_rollout}) {
    override_with(*rule, resize.scale_down);
    override_with(*rule, own.scale_down);
  }

  NA_TRY(check_bounds(resource, policy.min, policy.max,
                      fmt::format("spec.resize.resources.{}", name_of(resource))));
  return policy;
}

/// A bound that is not given is inherited, but gives way to the other if that is given.
Result<model::Override> override_of(Resource resource, const OverrideSpec& own,
                                    const model::ResourcePolicy& policy, const std::string& path) {
  const auto amount = [&](Quantity quantity) { return amount_of(resource, quantity); };
  const auto min = own.min.transform(amount);
  const auto max = own.max.transform(amount);
  model::Override bounds{own.enabled, min.value_or(std::min(policy.min, max.value_or(policy.min))),
                         max.value_or(std::max(policy.max, min.value_or(0)))};
  NA_TRY(check_bounds(resource, bounds.min, bounds.max,
                      fmt::format("{}.{}", path, name_of(resource))));
  return bounds;
}

Result<> add_overrides(const std::vector<ContainerSpec>& containers, model::Settings& settings) {
  for (size_t i = 0; i < containers.size(); ++i) {
    const std::string path = fmt::format("spec.resize.containers[{}]", i);
    const auto [own, is_new] = settings.overrides.try_emplace(containers[i].name);
    if (!is_new) return fail("{}.name: {} is listed twice", path, excerpt(containers[i].name));
    for (const Resource resource : model::kResources) {
      own->second[resource] =
          NA_TRY(override_of(resource, containers[i].resources[resource].value_or(OverrideSpec{}),
                             settings.policies[resource], path));
    }
  }
  return {};
}

Result<> check_reference(const TargetRef& target, std::string_view path) {
  const model::WorkloadKind kind = target.workload().kind;
  const std::string_view group = split(target.api_group, '/').front();
  if (kind == model::kSelector || target.kind.contains('.') ||
      !is_object_name(lower_case(target.kind)))
    return fail("{}.targetRef.kind: {} is not a kind of object", path, excerpt(target.kind));
  if (!kind.is_known() && group.empty()) {
    return fail(
        "{}.targetRef.apiGroup: is required, as {} is not one of Kubernetes's workload kinds", path,
        excerpt(target.kind));
  }
  const std::string_view own = kind.group();
  const bool is_core = group == "core" || group == "v1";
  if (kind.is_known() ? !group.empty() && (own.empty() ? !is_core : group != own)
                      : !is_core && !group.contains('.'))
    return fail("{}.targetRef.apiGroup: {} has no kind {}", path, excerpt(group), target.kind);
  return {};
}

Result<> check_target(const Selection& selection, const ValidSpec& spec) {
  const std::string_view path = spec.source_path();
  if (selection.target_ref && selection.selector)
    return fail("{}.selector: cannot be set beside targetRef", path);
  if (selection.target_ref) return check_reference(*selection.target_ref, path);
  if (!selection.selector) {
    if (spec.has_own_query()) return {};
    return fail("{}.targetRef: is required unless {} is set", path,
                spec.prometheus ? "selector or query" : "selector");
  }
  const auto labels = selection.workload()->selector();
  if (labels && labels->entries().size() == selection.selector->labels.size()) return {};
  return fail("{}.selector.matchLabels: must have one or more valid labels", path);
}

Result<Instant> reset_time_of(json::View metadata) {
  const json::View written = metadata["annotations"][kResetHistoryAnnotation];
  if (!written) return Instant();
  if (const std::optional<Instant> at = decode_time(written)) return *at;
  return fail("annotation {}: {} is not a time such as 2026-01-31T09:00:00Z",
              kResetHistoryAnnotation, excerpt(written.text()));
}

Result<ValidSpec> validate(const Spec& spec, json::View metadata) {
  const MetricsSpec& metrics = *spec.metrics;
  ValidSpec valid{.reset_history_at = NA_TRY(reset_time_of(metadata))};
  if (metrics.type == SourceType::kPrometheus) {
    if (!metrics.prometheus) return fail("spec.metrics.prometheus: is required for this type");
    valid.prometheus = std::make_shared<const PrometheusSpec>(*metrics.prometheus);
  } else if (!metrics.metrics_server) {
    return fail("spec.metrics.metricsServer: is required for this type");
  }
  const Selection& selection =
      valid.prometheus ? metrics.prometheus->selection : metrics.metrics_server->selection;
  NA_TRY(check_target(selection, valid));
  valid.ns = selection.ns.empty() ? metadata["namespace"].string() : selection.ns;
  valid.target = selection.workload();

  model::Settings settings = NA_TRY(settings_of(spec));
  for (const Resource resource : model::kResources) {
    const std::vector<std::string>& listed = selection.resources;
    settings.collected[resource] =
        listed.empty() || valid.has_own_query() || std::ranges::contains(listed, name_of(resource));
  }
  if (spec.resize && spec.resize->health_check) {
    if (!valid.prometheus) return fail("spec.resize.healthCheck: needs metrics.type Prometheus");
    valid.health_check = std::make_shared<const HealthCheckSpec>(*spec.resize->health_check);
  }
  valid.settings = shared(settings);
  valid.resizes = spec.resize && !valid.has_own_query();
  valid.dry_run = spec.resize && spec.resize->dry_run.value_or(false);
  return valid;
}

std::string workload_of(json::View metrics, std::string_view own_namespace) {
  const json::View source =
      metrics[metrics["type"].text() == "Prometheus" ? "prometheus" : "metricsServer"];
  const std::string_view ns = source["namespace"].text();
  const json::View reference = source["targetRef"];
  Selection selection;
  if (reference || !source["selector"]) {
    selection.target_ref = {reference["apiGroup"].string(), reference["kind"].string(),
                            reference["name"].string()};
  }
  for (const auto& [key, value] : source["selector"]["matchLabels"].members())
    (selection.selector ? *selection.selector : selection.selector.emplace())
        .labels.emplace(key, value.text());
  return workload_key(ns.empty() ? own_namespace : ns,
                      selection.workload().value_or(model::WorkloadName()));
}

}  // namespace

std::string_view ValidSpec::source_path() const {
  return prometheus ? "spec.metrics.prometheus" : "spec.metrics.metricsServer";
}

bool Autoscaler::selects(std::string_view in, const model::LabelSet& labels) const {
  // By the key, which even an invalid spec has.
  if (!workload.contains('=') || workload.find('/') != in.size() || !workload.starts_with(in))
    return false;
  const auto named = model::parse_workload_name(workload.substr(in.size() + 1));
  const auto selector = named ? named->selector() : std::nullopt;
  return selector && labels.has_all(*selector);
}

Result<model::Settings> settings_of(const Spec& spec) {
  model::Settings settings;
  const ForecastSpec forecast = spec.forecast.value_or(ForecastSpec{});
  settings.horizon = {static_cast<int>(forecast.horizon.value_or(settings.horizon.steps)),
                      forecast.step.value_or(settings.horizon.step)};
  settings.model = forecast.model.value_or(settings.model);

  const ResizeSpec resize = spec.resize.value_or(ResizeSpec{.container_name = "*"});
  settings.container_name = resize.container_name;
  settings.headroom_percent = resize.headroom_percent;
  if (resize.resources && resize.resources->cpu) {
    settings.risk_percent = resize.resources->cpu->risk_percent.value_or(settings.risk_percent);
  }
  if (resize.resources && resize.resources->memory) {
    settings.memory_is_listed = true;
    settings.memory_headroom =
        resize.resources->memory->headroom.value_or(settings.memory_headroom);
  }
  settings.limits = resize.limits.value_or(settings.limits);
  for (const Resource resource : model::kResources) {
    settings.policies[resource] = NA_TRY(policy_of(resource, resize));
  }
  settings.strategy = resize.strategy.value_or(settings.strategy);
  settings.node_room = resize.node_room.value_or(settings.node_room);
  settings.with_hpa = resize.with_hpa.value_or(settings.with_hpa);
  settings.replicas_ahead = resize.replicas_ahead.value_or(settings.replicas_ahead);
  settings.moves_per_day = resize.max_moves_per_day.value_or(settings.moves_per_day);
  settings.keep_manual_raise = resize.keep_manual_raise.value_or(settings.keep_manual_raise);
  settings.start_up_boost = resize.start_up_boost.value_or(settings.start_up_boost);
  if (resize.canary) settings.canary_wait = resize.canary->wait.value_or(10min);
  settings.restore_on_delete = resize.on_delete == OnDelete::kRestore;
  NA_TRY(add_overrides(resize.containers, settings));
  // Each is looked at for every sample.
  constexpr size_t kMostWindows = 50;
  if (resize.windows.size() > kMostWindows)
    return fail("spec.resize.windows: may have at most {} items", kMostWindows);
  for (const auto& [index, written] : resize.windows | std::views::enumerate) {
    Result<model::Window> window = window_of(written);
    if (!window) return fail("spec.resize.windows[{}].{}", index, window.error().message);
    settings.windows.push_back(*std::move(window));
  }
  return settings;
}

Autoscaler decode_autoscaler(json::View object) {
  const json::View metadata = object["metadata"];
  const std::string ns = metadata["namespace"].string();
  const json::View metrics = object["spec"]["metrics"];
  const json::View owner = controller_of(metadata);
  const bool owned = owner["kind"].text() == kPolicyKind;
  const std::string workload = workload_of(metrics, ns);
  const bool by_policy = owned && is_generated_name(metadata["name"].text(),
                                                    split(split(workload, '/').at(1), '.').front());
  const Status status = decode<Status>(object["status"], "status").value_or(Status{});
  return {.ns = ns,
          .name = metadata["name"].string(),
          .uid = metadata["uid"].string(),
          .generation = metadata["generation"].integer().value_or(0),
          .spec = decode<Spec>(object["spec"], "spec").and_then([&](const Spec& spec) {
            return validate(spec, metadata);
          }),
          .status = Packed(status),
          .source_key =
              stable_hash(metrics["type"].text() == "Prometheus" ? ns + metrics["prometheus"].dump()
                                                                 : workload),
          .version = metadata["resourceVersion"].string(),
          .created = metadata["creationTimestamp"].string(),
          .workload = workload,
          .policy_uid = by_policy ? owner["uid"].string() : "",
          .copied = owned && !by_policy,
          .at_work = !status.stored.baselines.empty(),
          .has_samples = status.last_metrics_count > 0,
          .rolling = status.stored.rolling(),
          .moving = status.stored.moving(),
          .fingerprint = by_policy ? fingerprint_of(object["spec"]) : 0};
}

}  // namespace na::api
