#include "estimate/runs.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "forecast/calibrator.h"

namespace na::estimate {
namespace {

using model::Reason;
using model::Resource;

constexpr size_t kMostRuns = 20;
constexpr std::int64_t kRunsBeforeGrowth = 2;
/// With fewer, a run's peak is likely to have come between them.
constexpr std::int64_t kSamplesOfARun = 4;
/// History does not say when a pod ended, and Prometheus may deliver its samples this late.
constexpr Duration kSilentRunEndsAfter = 15min;
constexpr Duration kBeginningMissedAfter = 6min;
/// A killed run needed more than it had, by an unknown amount, and a Job has only a few retries.
constexpr double kNeedOverKilled = 1.25;

bool was_killed(const model::Pod& pod, const model::Container& container) {
  return container.oom_killed_at && !pod.evicted && container.role != model::Role::kInit;
}

UsageEstimate estimate_for(double level, double peak, Reason rule,
                           const model::Settings& settings) {
  const double need =
      level *
      (1 + settings.headroom_percent.value_or(100 * forecast::Calibrator::kInitialMargin) / 100);
  return {.need = need,
          .rule = rule,
          .peak = peak,
          .lasting = {need, peak},
          .lasting_of_busiest = {need, peak}};
}

}  // namespace

void Runs::Used::add(Instant at, double usage) {
  if (history::is_gap(usage) || at <= latest_at) return;
  mean += (usage - mean) / static_cast<double>(++samples);
  peak = std::max(peak, usage);
  latest = usage;
  latest_at = at;
}

bool Runs::Run::is_sampled() const {
  return std::ranges::any_of(containers, [](const auto& entry) {
    return std::max(entry.second.cpu.samples, entry.second.memory.samples) >= kSamplesOfARun;
  });
}

auto* Runs::find(this auto& self, std::uint64_t pod, Instant since) {
  if (const auto open = self.running_.find(pod); open != self.running_.end()) return &open->second;
  const auto ended = std::ranges::find_if(
      self.ended_, [&](const Run& run) { return run.pod == pod && run.last_at >= since; });
  return ended != self.ended_.end() ? &*ended : nullptr;
}

void Runs::add(const history::Frame& frame, Instant at) {
  if (first_at_ == Instant()) first_at_ = at;
  for (const history::Reading& reading : frame.readings) {
    const std::uint64_t pod = stable_hash(reading.pod);
    Run* run = find(pod, at - kSilentRunEndsAfter);
    if (run == nullptr) run = &(running_[pod] = {pod, at});
    run->last_at = std::max(run->last_at, at);
    auto& [cpu, memory] = run->containers[reading.container];
    cpu.add(at, history::usage_or_gap(Resource::kCpu, reading.usage.cpu));
    // A Job that reads files fills any limit with cache, and would get more at every run.
    memory.add(at, history::usage_or_gap(Resource::kMemory,
                                         std::fmin(reading.usage.memory, reading.unreclaimable)));
  }
  for (auto open = running_.begin(); open != running_.end();) {
    const auto next = std::next(open);
    if (at - open->second.last_at > kSilentRunEndsAfter)
      end(std::move(running_.extract(open).mapped()));
    open = next;
  }
}

void Runs::hold_peaks(const Run& run) {
  for (auto& [container, peak] : held_peaks_)
    peak.advance(held_at_, std::max(held_at_, run.last_at));
  held_at_ = std::max(held_at_, run.last_at);
  for (const auto& [container, used] : run.containers) {
    if (used.memory.peak > 0) held_peaks_[container].add(used.memory.peak);
  }
  std::erase_if(held_peaks_, [](const auto& entry) { return entry.second.value() == 0; });
}

void Runs::end(Run run) {
  if (first_at_ == Instant()) first_at_ = run.last_at;
  ended_.push_back(std::move(run));
  if (ended_.size() <= kMostRuns) return;
  hold_peaks(ended_.front());
  forgotten_until_ = std::max(forgotten_until_, ended_.front().last_at);
  ended_.erase(ended_.begin());
}

void Runs::note_finished(const model::Pod& pod, Instant watching_since, Instant now) {
  const std::uint64_t key = stable_hash(pod.name);
  const auto was_just_killed = [&](const model::Container& one) {
    return was_killed(pod, one) && one.oom_killed_at > now - kDay;
  };
  Run* run = find(key, pod.created_at);
  if (run == nullptr) {
    if (pod.created_at <= forgotten_until_ ||
        (pod.created_at < watching_since && std::ranges::none_of(pod.containers, was_just_killed)))
      return;
    run = &(running_[key] = {key, now});
  }
  run->incomplete = run->incomplete || pod.failed;
  if (!run->killed) note_kills(pod, *run);
}

void Runs::note_kills(const model::Pod& pod, Run& run) const {
  // A Job that dies at any size must not take more and more with it.
  constexpr std::int64_t kMostRaises = 3;
  auto killed_before =
      ended_ | std::views::reverse |
      std::views::filter([&](const Run& one) { return &one != &run; }) |
      std::views::take_while([](const Run& one) { return one.killed && one.incomplete; });
  const bool futile = std::ranges::distance(killed_before) >= kMostRaises;
  for (const model::Container& container : pod.containers) {
    if (!was_killed(pod, container)) continue;
    run.killed = true;
    double& peak = run.containers[container.name].memory.peak;
    const model::Size size = container.granted(Resource::kMemory);
    const auto had = static_cast<double>(std::max(size.request, size.limit));
    // With `OnFailure` it was restarted in place, and what it ended with was enough.
    if (!pod.failed) peak = std::max(peak, had / kLimitClearance);
    if (pod.failed) peak = futile ? 0 : kNeedOverKilled * std::max(peak, had);
  }
}

void Runs::sync(const model::Target& target, Instant watching_since, Instant now) {
  std::set<std::uint64_t> live;
  for (const auto& pod : target.pods) {
    const std::uint64_t key = stable_hash(pod->name);
    if (pod->finished) note_finished(*pod, align_down(watching_since, 1s), now);
    if (!pod->running) continue;
    live.insert(key);
    Run* run = find(key, pod->created_at);
    if (run == nullptr) run = &(running_[key] = {key, now});
    run->last_at = now;
    // As after a change of leader. Its peak may have come before that.
    const std::optional<Instant> started_at = pod->containers.front().started_at;
    if (started_at && run->first_at - *started_at > kBeginningMissedAfter) run->incomplete = true;
  }
  for (const auto& pod : target.killed_and_gone) note_finished(*pod, watching_since, now);
  for (auto open = running_.begin(); open != running_.end();) {
    const auto next = std::next(open);
    if (!live.contains(open->first)) end(std::move(running_.extract(open).mapped()));
    open = next;
  }
}

/// Memory must cover the highest peak. CPU is the mean of a run, since less only makes it longer,
/// and that of a run in the top quarter.
std::optional<UsageEstimate> Runs::from_past(const std::string& container, Resource resource,
                                             const model::Settings& settings,
                                             Instant edited_at) const {
  std::vector<double> means;
  std::vector<double> of_short_runs;
  double peak = 0;
  bool killed = false;
  std::int64_t since_edit = 0;
  for (const Run& run : ended_) {
    const auto found = run.containers.find(container);
    if (found == run.containers.end()) continue;
    const Used& used = found->second[resource];
    peak = std::max(peak, used.peak);
    killed = killed || (run.killed && resource == Resource::kMemory && used.peak > 0);
    const bool is_sampled = used.samples >= kSamplesOfARun && !run.incomplete;
    if (used.samples > 0) (is_sampled ? means : of_short_runs).push_back(used.mean);
    since_edit += is_sampled && run.first_at >= edited_at ? 1 : 0;
  }
  const std::int64_t sampled = std::ssize(means);
  if (sampled + std::ssize(of_short_runs) < kRunsBeforeGrowth && !killed) return std::nullopt;
  if (sampled < kRunsBeforeGrowth) means.append_range(of_short_runs);
  std::ranges::sort(means);
  if (const auto held = held_peaks_.find(container);
      resource == Resource::kMemory && held != held_peaks_.end())
    peak = std::max(peak, held->second.value());
  UsageEstimate estimate =
      estimate_for(resource == Resource::kCpu ? means[means.size() * 3 / 4] : peak, peak,
                   Reason::kPastRuns, settings);
  estimate.history = ended_.back().last_at - std::min(first_at_, ended_.back().last_at);
  // The runs that could not be sampled may be the large ones.
  if (4 * sampled < 3 * std::ranges::count(ended_, false, &Run::incomplete)) {
    estimate.no_cuts = Reason::kShortRuns;
  } else if (since_edit < RunsOutlook::kRunsBeforeACut) {
    estimate.no_cuts = Reason::kFewRuns;
  }
  estimate.start_seen = !estimate.no_cuts;
  return estimate;
}

RunsOutlook Runs::outlook(const model::Settings& settings, Instant edited_at) const {
  RunsOutlook outlook{std::ssize(ended_)};
  for (const Run& run : ended_) {
    outlook.sampled += run.is_sampled() && !run.incomplete && run.first_at >= edited_at ? 1 : 0;
    outlook.history = std::max(outlook.history, run.last_at - first_at_);
    outlook.last_at = std::max(outlook.last_at, std::optional(align_down(run.last_at, 1min)));
    for (const auto& [container, used] : run.containers) {
      if (outlook.containers.contains(container)) continue;
      outlook.containers[container] = {
          from_past(container, Resource::kCpu, settings, edited_at),
          from_past(container, Resource::kMemory, settings, edited_at)};
    }
  }
  return outlook;
}

std::optional<UsageEstimate> Runs::of_running(std::uint64_t pod, const std::string& container,
                                              Resource resource, const model::Settings& settings,
                                              Instant fresh_since) const {
  const Run* run = find(pod, fresh_since);
  if (run == nullptr || !run->containers.contains(container)) return std::nullopt;
  const Used& used = run->containers.at(container)[resource];
  // One sample of CPU is most likely the start.
  if (used.latest_at < fresh_since || used.samples < (resource == Resource::kCpu ? 2 : 1))
    return std::nullopt;
  UsageEstimate estimate = estimate_for(resource == Resource::kCpu ? used.mean : used.peak,
                                        used.peak, Reason::kThisRun, settings);
  if (const auto past = from_past(container, resource, settings);
      past && past->need >= estimate.need)
    estimate = *past;
  estimate.usage = used.latest;
  estimate.history = 14 * kDay;  // So that the reason for no cut is the one below.
  estimate.no_cuts = Reason::kJobRunning;
  return estimate;
}

/// Runs under way are left out: their pods will show themselves again, and a Job may have
/// thousands.
void Runs::archive(Archive& archive) {
  archive(ended_, held_peaks_, held_at_, first_at_, forgotten_until_);
  archive.require(ended_.size() <= kMostRuns);
}

}  // namespace na::estimate
