#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "forecast/chronos/model.h"
#include "forecast/neural.h"

namespace na::chronos {

/// Answers on the caller's thread, so that a backtest can be repeated.
class ImmediateModelClient final : public forecast::ModelClient {
 public:
  explicit ImmediateModelClient(const Model& model);

  std::string_view name() const override { return name_; }
  void ask(const std::shared_ptr<forecast::Mailbox>& mailbox, double urgency,
           const std::function<forecast::ForecastRequest()>& write) override;

  size_t failures() const { return failures_; }

 private:
  const Model& model_;
  std::string name_;
  std::atomic<size_t> failures_ = 0;
};

/// Questions that wait for the model. It holds a bounded number, and keeps the most urgent.
class WaitingRoom {
 public:
  struct Entry {
    std::shared_ptr<forecast::Mailbox> mailbox;
    double urgency = 0;
    forecast::ForecastRequest question;
  };

  explicit WaitingRoom(size_t capacity) : capacity_(capacity) {}

  bool empty() const { return entries_.empty(); }
  void admit(const std::shared_ptr<forecast::Mailbox>& mailbox, double urgency,
             const std::function<forecast::ForecastRequest()>& write);
  /// The most urgent, and up to `most` in all that share its number of steps.
  std::vector<Entry> take_batch(size_t most);

 private:
  size_t capacity_;
  std::vector<Entry> entries_;
};

/// Answers on a thread of its own, resting between batches to stay within a CPU budget. `ask` never
/// waits for the model.
class BackgroundModelClient final : public forecast::ModelClient {
 public:
  struct Options {
    double budget_cores = 0.25;
    int threads = 1;  ///< As the model was loaded with.
    /// Told of each batch, on the model's thread.
    std::function<void(size_t answered, size_t failed, double cpu_seconds)> on_batch;
  };

  BackgroundModelClient(const Model& model, Options options);

  std::string_view name() const override { return name_; }
  void ask(const std::shared_ptr<forecast::Mailbox>& mailbox, double urgency,
           const std::function<forecast::ForecastRequest()>& write) override;

 private:
  void work(const std::stop_token& stop);

  const Model& model_;
  std::string name_;
  Options options_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  WaitingRoom waiting_;
  std::jthread thread_;
};

/// How long to rest after `took` of work on `threads`, to average `budget_cores`.
Duration rest_after(Duration took, int threads, double budget_cores);

}  // namespace na::chronos
