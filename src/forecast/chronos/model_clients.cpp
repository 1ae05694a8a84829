#include "forecast/chronos/model_clients.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <sys/resource.h>

namespace na::chronos {
namespace {

using forecast::Answer;
using forecast::ForecastRequest;
using Entry = WaitingRoom::Entry;

/// 4 MiB of contexts, and more than the model gets through between two steps.
constexpr size_t kMostWaiting = 1024;
constexpr size_t kBatch = 8;

/// Says what it is, since a folder may be called anything.
std::string name_for(const Model& model) {
  return model.name().contains("chronos") ? model.name() : "chronos-2:" + model.name();
}

Answer answer_from(const Model& model, const ForecastRequest& question, Quantiles quantiles) {
  const auto level = std::ranges::min_element(model.levels(), {},
                                              [](double each) { return std::abs(each - 0.9); });
  return {question.ends_at, question.resolution,
          std::move(quantiles.at(level - model.levels().begin()))};
}

/// Returns how many failed.
size_t answer_all(const Model& model, std::vector<Entry> batch, const std::stop_token& stop) {
  std::vector<Series> contexts;
  contexts.reserve(batch.size());
  for (Entry& entry : batch) contexts.push_back(std::move(entry.question.context));
  const auto results =
      model.predict(contexts, std::min(batch.front().question.steps, model.max_horizon()), stop);
  size_t failed = 0;
  for (size_t i = 0; i < batch.size(); ++i) {
    Result<Answer> answer =
        results.and_then([&](const auto& all) { return all[i]; })
            .transform([&](Quantiles quantiles) {
              return answer_from(model, batch[i].question, std::move(quantiles));
            });
    if (!answer) ++failed;
    batch[i].mailbox->put(std::move(answer));
  }
  return failed;
}

}  // namespace

ImmediateModelClient::ImmediateModelClient(const Model& model)
    : model_(model), name_(name_for(model)) {}

void ImmediateModelClient::ask(const std::shared_ptr<forecast::Mailbox>& mailbox, double urgency,
                               const std::function<ForecastRequest()>& write) {
  failures_ += answer_all(model_, {{mailbox, urgency, write()}}, {});
}

void WaitingRoom::admit(const std::shared_ptr<forecast::Mailbox>& mailbox, double urgency,
                        const std::function<ForecastRequest()>& write) {
  auto place = std::ranges::find(entries_, mailbox, &Entry::mailbox);
  if (place == entries_.end() && entries_.size() < capacity_) place = entries_.emplace(place);
  if (place == entries_.end()) {
    place = std::ranges::min_element(entries_, {}, &Entry::urgency);
    if (place->urgency >= urgency) return;
  }
  *place = {mailbox, urgency, write()};
}

std::vector<Entry> WaitingRoom::take_batch(size_t most) {
  std::ranges::sort(entries_, std::greater(), &Entry::urgency);
  std::vector<Entry> batch;
  const int steps = entries_.front().question.steps;
  for (Entry& entry : entries_) {
    if (batch.size() < most && entry.question.steps == steps)
      batch.push_back(std::exchange(entry, {}));
  }
  std::erase_if(entries_, [](const Entry& entry) { return !entry.mailbox; });
  return batch;
}

BackgroundModelClient::BackgroundModelClient(const Model& model, Options options)
    : model_(model),
      name_(name_for(model)),
      options_(std::move(options)),
      waiting_(kMostWaiting),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void BackgroundModelClient::ask(const std::shared_ptr<forecast::Mailbox>& mailbox, double urgency,
                                const std::function<ForecastRequest()>& write) {
  const std::scoped_lock lock(mutex_);
  waiting_.admit(mailbox, urgency, write);
  arrived_.notify_one();
}

void BackgroundModelClient::work(const std::stop_token& stop) {
  // On Linux this lowers the one thread, so sampling and growth go first on a busy core.
  setpriority(PRIO_PROCESS, 0, 10);
  while (true) {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait(lock, stop, [&] { return !waiting_.empty(); }) || stop.stop_requested())
      return;
    std::vector<Entry> batch = waiting_.take_batch(kBatch);
    lock.unlock();

    const size_t asked = batch.size();
    const Duration started = uptime();
    const size_t failed = answer_all(model_, std::move(batch), stop);
    const Duration took = uptime() - started;
    if (options_.on_batch)
      options_.on_batch(asked - failed, failed, seconds(took) * options_.threads);
    sleep_for(rest_after(took, options_.threads, options_.budget_cores), stop);
  }
}

Duration rest_after(Duration took, int threads, double budget_cores) {
  const double share = std::max(threads / budget_cores - 1, 0.0);
  return Duration(std::llround(static_cast<double>(took.count()) * share));
}

}  // namespace na::chronos
