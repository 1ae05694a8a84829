#include "forecast/neural.h"

#include <algorithm>
#include <utility>

#include "history/frame.h"

namespace na::forecast {
namespace {

using history::Series;
using model::Resource;

constexpr std::int64_t kContext = 512;
/// The model forecasts in patches of 16, and equal horizons share a batch.
constexpr std::int64_t kPatch = 16;
constexpr std::int64_t kMostSteps = 64;
/// How many values old an answer may get. A memory forecast only ever raises a slow-moving size.
constexpr model::PerResource<int> kRefreshAfter{.cpu = 3, .memory = 12};
/// What makes a core and this much memory equally worth the model's time.
constexpr model::PerResource<double> kOneUnitOfCost{.cpu = 1000, .memory = 8.0 * model::kGi};

/// So that a model gone wrong cannot ask for a whole node.
constexpr double kMostModelAboveRecord = 1.5;

constexpr std::int64_t kFewestContests = 48;
constexpr double kContestWeight = 0.005;
/// The model's say grows from none to all as its loss falls from the first share of the built-in
/// forecaster's to the second.
constexpr double kNoSayAt = 0.9;
constexpr double kWholeSayAt = 0.5;

Duration resolution_for(const Series& series) {
  const bool is_fine = series.step() <= history::FineSlots::kWidth;
  const Duration slot = is_fine ? history::FineSlots::kWidth : history::CoarseSlots::kWidth;
  return series.covered() > Series::kExactSteps * slot ? slot : series.step();
}

template <class Slots>
std::vector<double> context_of(const Slots& slots) {
  std::vector<double> context;
  for (std::int64_t age = kContext - 1; age >= 0; --age) {
    const history::Code code = slots.ago(age);
    context.push_back(code == history::kNoCode ? history::kGap : history::decode(code));
  }
  return context;
}

double pinball_loss(double forecast, double outcome) {
  return outcome > forecast ? 0.9 * (outcome - forecast) : 0.1 * (forecast - outcome);
}

}  // namespace

void Mailbox::put(Result<Answer> answer) {
  const std::scoped_lock lock(mutex_);
  answer_ = std::move(answer);
}

std::optional<Result<Answer>> Mailbox::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(answer_, std::nullopt);
}

ForecastRequest question_about(const Series& series, Resource resource, Duration horizon) {
  const Duration resolution = resolution_for(series);
  // Far enough ahead to be of use even if the next answer is late.
  const std::int64_t needed =
      horizon / resolution + 1 + kRefreshAfter[resource] + kRefreshAfter.cpu;
  ForecastRequest question{
      .ends_at = align_down(series.now(), resolution) + resolution,
      .resolution = resolution,
      .steps = static_cast<int>(std::min((needed + kPatch - 1) / kPatch * kPatch, kMostSteps))};
  if (resolution == history::FineSlots::kWidth) {
    question.context = context_of(series.fine());
  } else if (resolution == history::CoarseSlots::kWidth) {
    question.context = context_of(series.coarse());
  } else {
    question.ends_at = series.now() + 1ms;
    for (auto age = static_cast<int>(std::min<std::int64_t>(series.steps(), Series::kExactSteps));
         age-- > 0;) {
      question.context.push_back(series.ago(age));
    }
  }
  return question;
}

double Neural::advance(const Series& series, Duration horizon) {
  if (!first_seen_at_) first_seen_at_ = series.now();
  const double larger = std::max(series.ago(0), builtin_peak_);
  if (larger > 0) roughness_.add(std::abs(series.ago(0) - builtin_peak_) / larger, kContestWeight);
  builtin_peak_ = builtin_.advance(series, horizon);
  take_answer();
  ask_if_due(series, horizon);
  take_answer();  // A client may answer at once.
  keep_score(series, horizon);
  return combine(series, horizon);
}

std::optional<double> Neural::revise(const Series& series, Duration horizon) {
  if (take_answer()) return combine(series, horizon);
  if (answered_at_ || !first_seen_at_) return std::nullopt;
  ask_if_due(series, horizon);
  return take_answer() ? std::optional(combine(series, horizon)) : std::nullopt;
}

/// Urgency grows with waiting, so when the budget is short the small and steady go last, not never.
void Neural::ask_if_due(const Series& series, Duration horizon) {
  const Duration refresh = kRefreshAfter[resource_] * resolution_for(series);
  const Duration waited =
      answered_at_ ? series.now() - *answered_at_ : refresh + (series.now() - *first_seen_at_);
  if (series.samples() < kFewestSamples || waited < refresh) return;
  const double size = builtin_peak_ * series.replicas() / kOneUnitOfCost[resource_];
  const double urgency =
      (size + 0.01) * (roughness_.value() + 0.01) * seconds(waited) / seconds(refresh);
  model_client_.ask(mailbox_, urgency, [&] {
    asked_at_ = series.now();
    return question_about(series, resource_, horizon);
  });
}

bool Neural::take_answer() {
  std::optional<Result<Answer>> taken = mailbox_->take();
  if (!taken) return false;
  answered_at_ = asked_at_;
  failure_ = *taken ? "" : taken->error().message;
  answer_ = *taken ? std::optional(std::move(**taken)) : std::nullopt;
  return true;
}

std::optional<double> Neural::neural_peak(const Series& series, Duration horizon) const {
  if (!answer_) return std::nullopt;
  const auto index_of = [&](Instant at) {
    return std::max<std::int64_t>((at - answer_->starts_at) / answer_->resolution, 0);
  };
  const std::int64_t first = index_of(series.now() + series.step());
  const std::int64_t end =
      std::min(std::max(index_of(series.now() + horizon), first) + 1, std::ssize(answer_->high));
  if (first >= end) return std::nullopt;
  const double peak = *std::max_element(answer_->high.begin() + first, answer_->high.begin() + end);
  // The answer is minutes old, and knows nothing of a level reached since.
  return std::max(std::min(peak, kMostModelAboveRecord * history::decode(series.record())),
                  series.sustained());
}

void Neural::keep_score(const Series& series, Duration horizon) {
  if (contest_) contest_->peak = std::max(contest_->peak, series.ago(0));
  if (contest_ && series.now() < contest_->ends_at) return;
  if (contest_ && series.now() - contest_->ends_at <= series.step()) {
    builtin_loss_.add(pinball_loss(contest_->builtin, contest_->peak), kContestWeight);
    neural_loss_.add(pinball_loss(contest_->neural, contest_->peak), kContestWeight);
  }
  contest_ = neural_peak(series, horizon).transform([&](double neural) {
    return Contest{series.now() + horizon, builtin_peak_, neural};
  });
}

double Neural::blend_weight() const {
  if (forced_) return 1;
  if (builtin_loss_.count() < kFewestContests || builtin_loss_.value() <= 0) return 0;
  return std::clamp(
      (kNoSayAt - neural_loss_.value() / builtin_loss_.value()) / (kNoSayAt - kWholeSayAt), 0.0,
      1.0);
}

double Neural::combine(const Series& series, Duration horizon) {
  const std::optional<double> neural = neural_peak(series, horizon);
  const double share = neural ? blend_weight() : 0;
  if (share == 0) {
    name_ = builtin_.name();
    return builtin_peak_;
  }
  name_ = fmt::format("{}{}", model_client_.name(), share < 1 ? "+builtin" : "");
  // The model sees under two days, so it cannot know of Monday's ramp.
  return std::max(std::lerp(builtin_peak_, *neural, share), builtin_.ramp());
}

Factory with_model(ModelClient& model_client) {
  return [&model_client](model::ForecastModel choice,
                         Resource resource) -> std::unique_ptr<Forecaster> {
    const bool forced = choice == model::ForecastModel::kChronos2;
    if (!forced && choice != model::ForecastModel::kAuto) return without_model(choice, resource);
    return std::make_unique<Neural>(model_client, resource, forced);
  };
}

}  // namespace na::forecast
