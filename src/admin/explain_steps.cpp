#include "admin/explain_steps.h"

#include "model/own_margin.h"
#include "model/reason.h"

namespace na::admin {
namespace {

using backtest::Step;
using model::Resource;

std::string with_meaning(const std::string& rule) {
  const auto reason = model::reason_named(rule);
  return reason ? fmt::format("{} ({})", explain(*reason), rule) : rule;
}

double value_of(const std::string& quantity) {
  return Quantity::parse(quantity).transform(&Quantity::real).value_or(0);
}

std::string origin_of_margin(const Reasoning& r) {
  if (r.settings.headroom_percent) return "set by headroomPercent";
  if (r.figures.calibrated != true) return "a fixed 20% until there is enough history to learn it";
  if (r.resource == Resource::kMemory) return "learned from how far apart its highest peaks stand";
  return fmt::format("learned for a risk of {}%, with {}% observed", r.settings.risk_percent,
                     r.figures.observed_risk_percent.value_or(0));
}

Step margin_step(const Reasoning& r) {
  const api::Recommendation& figures = r.figures;
  const auto rule = model::reason_named(figures.need_rule);
  if (rule == model::Reason::kNodeHeadroom || rule == model::Reason::kFileCache ||
      rule == model::Reason::kWindow || rule == model::Reason::kHpaMinimum ||
      rule == model::Reason::kHpaScalePoint)
    return {"With margin", figures.need, std::string(explain(*rule))};
  const bool on_peak = figures.need_rule != name_of(model::Reason::kForecast);
  const double base = value_of(on_peak ? figures.peak : figures.forecast);
  const std::string size =
      base > 0 ? fmt::format("{:+.0f}% on the {}, ", 100 * (value_of(figures.need) / base - 1),
                             on_peak ? "peak" : "forecast")
               : "";
  return {"With margin", figures.need, size + origin_of_margin(r)};
}

std::string bytes(model::Amount amount) { return format(Resource::kMemory, amount); }

void add_jvm_steps(const api::JvmStatus& jvm, std::vector<Step>& chain) {
  chain.emplace_back("JVM heap", jvm.heap > 0 ? bytes(jvm.heap) : "unknown",
                     jvm.advised_heap > 0
                         ? "the most that it may grow to"
                         : "advice needs a few hours of its jvm_memory_* series in Prometheus");
  if (jvm.advised_heap == 0) return;
  chain.emplace_back("Live heap", bytes(jvm.live_heap),
                     "the week's peak of what is left after collection");
  chain.emplace_back("Advised heap", bytes(jvm.advised_heap),
                     jvm.excess > 0
                         ? fmt::format("today's heap costs {} more in requests, over all "
                                       "pods; set -Xmx to free that",
                                       bytes(jvm.excess))
                         : "today's heap costs nothing above that");
}

void add_memory_steps(const Reasoning& r, std::vector<Step>& chain) {
  const api::Recommendation& figures = r.figures;
  if (figures.usage) {
    chain.emplace_back("Not reclaimable", bytes(figures.usage->unreclaimable),
                       "of its usage now; this is what makes it grow");
    chain.emplace_back("File cache", bytes(figures.usage->file_cache),
                       "the rest; it holds back cuts, but is no reason to grow");
  }
  if (figures.days_short_percent) {
    const auto& aim = figures.aimed_days_short_percent;
    chain.emplace_back("Days short", fmt::format("{}%", *figures.days_short_percent),
                       "of pod-days had usage above the request" +
                           (aim ? fmt::format("; the aim is at most {}%", *aim) : ""));
  }
  if (const auto* own =
          std::ranges::find(model::kOwnMargins, figures.own_margin, &model::OwnMarginText::name);
      own != model::kOwnMargins.end()) {
    chain.emplace_back(
        "Headroom", "Pod",
        fmt::format("a pod keeps its own margin, as {} ({})", own->explanation, own->name));
  }
  if (figures.leak)
    chain.emplace_back("Leak", bytes(figures.leak->growth_per_day), figures.leak->in_words(r.now));
  if (figures.jvm) add_jvm_steps(*figures.jvm, chain);
}

Step bound_step(const char* name, model::Amount bound, bool binds, Resource resource) {
  if (bound == model::kLargestAmount) return {name, "none", ""};
  return {name, format(resource, bound), binds ? "this decides" : "not reached"};
}

Step fixed_step(const api::FixedStatus& fixed) {
  std::string why = fmt::format("for a manifest, from {} days", fixed.days.value_or(0));
  if (fixed.risk_percent)
    why += fmt::format("; its risk was {}% on days that it was not computed from",
                       *fixed.risk_percent);
  if (!fixed.limit.empty()) why += "; limit " + fixed.limit;
  if (const auto held_by = model::reason_named(fixed.held_by))
    why += "; " + sizing::FixedSize{.held_by = held_by}.note();
  return {"Fixed size", fixed.request, why};
}

Step next_step(const Reasoning& r) {
  const api::Recommendation& figures = r.figures;
  if (!r.why_unchanged.empty()) return {"Next", figures.current, r.why_unchanged};
  std::string why =
      figures.next != figures.current ? "it is being resized in place now" : "it stays";
  if (figures.held_by.empty() && figures.next == figures.current) {
    if (figures.request != figures.current)
      why += ", as the change is too small to be worth making";
    why += "; it grows at once when the need rises";
  }
  if (!figures.held_by.empty()) why += "; " + with_meaning(figures.held_by);
  if (!figures.bound_by.empty()) why += ", by " + figures.bound_by;
  if (figures.held_until) {
    const auto wait = std::chrono::ceil<std::chrono::minutes>(*figures.held_until - r.now);
    why += fmt::format(", until {} (in {})", format_rfc3339(*figures.held_until),
                       format_duration(std::max<Duration>(wait, 0s)));
  }
  return {"Next", figures.next, why};
}

}  // namespace

std::vector<Step> explain_steps(const Reasoning& reasoning) {
  using enum model::Reason;
  const auto& [resource, figures, settings, policy, why_unchanged, now] = reasoning;
  const auto rule = model::reason_named(figures.rule);
  std::vector<Step> chain;
  if (!figures.forecast.empty()) {
    chain = {{"Observed peak", figures.peak,
              resource == Resource::kCpu ? "of the median pod, in the last three minutes"
                                         : "of the median pod, in up to eight days"},
             {"Forecast", figures.forecast,
              fmt::format("its peak over the next {}, by the {} model",
                          format_duration(settings.horizon.length()), figures.model)},
             margin_step(reasoning)};
  }
  add_memory_steps(reasoning, chain);
  if (figures.ramp_at) {
    chain.emplace_back("Ramp", figures.ramp_to,
                       "a recurring rise, expected at about " + format_rfc3339(*figures.ramp_at));
  }
  if (rule == kNearLimit || rule == kOomMargin || rule == kOomKill)
    chain.emplace_back("Raised", figures.request, std::string(explain(*rule)));
  chain.push_back(bound_step("Minimum", policy.min, rule == kMinimum, resource));
  chain.push_back(
      bound_step("Maximum", policy.max, rule == kMaximum || rule == kOomAtMaximum, resource));
  const std::string range =
      figures.lowest == figures.highest
          ? ""
          : fmt::format("; {} to {} across pods", figures.lowest, figures.highest);
  chain.emplace_back("Recommendation", figures.request, with_meaning(figures.rule) + range);
  chain.emplace_back("Request now", figures.current, "");
  for (const api::RuleStep& step : figures.trace) {
    chain.emplace_back(
        "Rule " + step.rule, step.request,
        (step.limit.empty() ? "" : "limit " + step.limit + "; ") + with_meaning(step.reason));
  }
  chain.push_back(next_step(reasoning));
  if (!figures.new_pod_request.empty()) {
    chain.emplace_back("New pods", figures.new_pod_request,
                       "what the webhook gives them, while the autoscaler resizes pods");
  }
  if (figures.fixed) chain.push_back(fixed_step(*figures.fixed));
  return chain;
}

}  // namespace na::admin
