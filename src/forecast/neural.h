#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "forecast/builtin.h"

namespace na::forecast {

struct ForecastRequest {
  std::vector<double> context;  ///< Evenly spaced, oldest first, with gaps.
  Instant ends_at;              ///< When the context's last value ends, and the forecast begins.
  Duration resolution{};
  int steps = 0;
};

struct Answer {
  Instant starts_at;
  Duration resolution{};
  std::vector<double> high;  ///< The 0.9 quantile of each step.
};

/// Where one series' answers are left. Safe to share between threads.
class Mailbox {
 public:
  void put(Result<Answer> answer);
  std::optional<Result<Answer>> take();

 private:
  std::mutex mutex_;
  std::optional<Result<Answer>> answer_;
};

/// A neural model that answers in its own time.
class ModelClient {
 public:
  virtual ~ModelClient() = default;

  virtual std::string_view name() const = 0;

  /// Replaces any question waiting for `mailbox`. When there are too many, the least urgent are
  /// dropped, so keep asking. `write` is called at once, or not at all.
  virtual void ask(const std::shared_ptr<Mailbox>& mailbox, double urgency,
                   const std::function<ForecastRequest()>& write) = 0;
};

/// The question to ask about a series: at the finest resolution at which 512 values reach back
/// more than a day, once there is that kind of history.
ForecastRequest question_about(const history::Series& series, model::Resource resource,
                               Duration horizon);

/// A neural model beside the built-in forecaster, which stands in whenever there is no current
/// answer. Unless `forced`, both are scored on each horizon as it passes, and the model has a say
/// only as far as it has proved better on this series.
class Neural final : public Forecaster {
 public:
  Neural(ModelClient& model_client, model::Resource resource, bool forced)
      : model_client_(model_client), resource_(resource), forced_(forced) {}

  std::string_view name() const override { return name_; }
  double advance(const history::Series& series, Duration horizon) override;
  std::optional<double> revise(const history::Series& series, Duration horizon) override;
  std::optional<Ramp> next_ramp(const history::Series& series, Duration horizon) const override {
    return builtin_.next_ramp(series, horizon);
  }
  std::string_view failure() const override { return failure_; }
  std::vector<QuantilePath> paths(const history::Series& series, int steps) const override {
    return builtin_.paths(series, steps);
  }

  void archive(Archive& archive) override;

 private:
  /// Both forecasts for one horizon, and its peak so far.
  struct Contest {
    Instant ends_at;
    double builtin = 0;
    double neural = 0;
    double peak = 0;
  };

  void ask_if_due(const history::Series& series, Duration horizon);
  bool take_answer();
  std::optional<double> neural_peak(const history::Series& series, Duration horizon) const;
  void keep_score(const history::Series& series, Duration horizon);
  double blend_weight() const;
  double combine(const history::Series& series, Duration horizon);

  ModelClient& model_client_;
  model::Resource resource_;
  bool forced_;
  Builtin builtin_;
  double builtin_peak_ = 0;
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::optional<Answer> answer_;
  std::optional<Instant> first_seen_at_;
  Instant asked_at_;
  std::optional<Instant> answered_at_;  ///< The series' time when the last answer was asked for.
  std::optional<Contest> contest_;
  RunningMean builtin_loss_;
  RunningMean neural_loss_;
  RunningMean roughness_;
  std::string name_ = "builtin";
  std::string failure_;
};

/// The Factory for when a model is loaded. `model_client` must outlive what it makes.
Factory with_model(ModelClient& model_client);

}  // namespace na::forecast
