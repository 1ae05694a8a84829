#include "controllers/checkpoint/controller.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "engine/checkpoint.h"

namespace na::controllers {
namespace {

constexpr Duration kBetweenWrites = 200ms;

std::shared_ptr<const ConditionState> problem(std::string reason, std::string message) {
  return std::make_shared<ConditionState>(
      ConditionState::problem(std::move(reason), std::move(message)));
}

/// Waiting will not mend it. What is not found is the namespace, since the ConfigMap is created.
bool needs_a_person(const Error& error) {
  return kube::is_refusal(error) || error.status == kube::kNotFound;
}

}  // namespace

CheckpointController::CheckpointController(Context& context)
    : context_(context),
      store_(context.kube, context.options.ns),
      restored_(context.options.time_between_checkpoints() == 0s) {
  if (!restored_) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void CheckpointController::add(const std::string& uid, std::shared_ptr<Reconciler> reconciler) {
  if (!thread_.joinable()) return;
  const std::scoped_lock lock(mutex_);
  entries_[uid].reconciler = std::move(reconciler);
}

void CheckpointController::remove(const std::string& uid) {
  const std::scoped_lock lock(mutex_);
  const auto gone = entries_.extract(uid);
  if (!gone) return;
  if (gone.mapped().state != State::kAbsent) orphans_.emplace_back(uid, false);
  if (gone.mapped().has_copy) orphans_.emplace_back(uid, true);
}

bool CheckpointController::has_checkpoint(const std::string& uid) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(uid);
  return found != entries_.end() && found->second.state != State::kAbsent;
}

std::shared_ptr<const ConditionState> CheckpointController::trouble_of(const std::string& uid) {
  if (unread_) return unread_;
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(uid);
  if (found == entries_.end() || uptime() > found->second.trouble_ends_at) return nullptr;
  return found->second.trouble;
}

void CheckpointController::restore(const std::stop_token& stop) {
  if (restored_ || uptime() < read_again_at_) return;
  const std::scoped_lock lock(mutex_);
  orphans_.clear();
  const Result<> read = store_.read_all(std::bind_front(&CheckpointController::take, this), stop);
  const bool failed_before = unread_ != nullptr;  // An API server that is starting refuses too.
  unread_ =
      read ? nullptr
           : problem("CheckpointUnread", "checkpoints cannot be read: " + read.error().message);
  restored_ = read.has_value();
  if (read || stop.stop_requested()) return;
  log::warn("cannot read the checkpoints", {{"error", read.error().message}});
  context_.telemetry.count_checkpoint("failed");
  if (failed_before && needs_a_person(read.error()))
    read_again_at_ = uptime() + context_.options.slow_interval();
}

void CheckpointController::take(const CheckpointStore::Stored& stored) {
  const auto found = entries_.find(stored.uid);
  if (found == entries_.end()) {
    orphans_.emplace_back(stored.uid, stored.is_copy);
    return;
  }
  Entry& entry = found->second;
  if (stored.is_copy) entry.has_copy = true;
  if (stored.is_copy || entry.state != State::kAbsent) return;  // An earlier try got this far.

  if (stored.format > engine::kCheckpointFormat) {
    entry.state = State::kNewer;
    entry.trouble =
        problem("CheckpointNewer",
                fmt::format("ConfigMap {} is from a newer release and is left as it is, so nothing "
                            "is saved; upgrade again, or delete it and restart the operator",
                            store_.name_of(stored.uid)));
    context_.telemetry.count_checkpoint("newer");
    return;
  }
  const auto restored = stored.format < 1
                            ? fail("it names no format")
                            : stored.bytes.and_then([&](std::string_view bytes) {
                                return entry.reconciler->restore(bytes, stored.format);
                              });
  entry.state = restored ? State::kStored : State::kCorrupt;
  context_.telemetry.count_checkpoint(restored ? "restored" : "corrupt");
  if (restored) {
    entry.revision = restored->revision;
    entry.turn = restored->saved_at.time_since_epoch().count();
    last_turn_ = std::max(last_turn_, entry.turn);
    return;
  }
  entry.trouble = problem(
      "CheckpointCorrupt",
      fmt::format(
          "learning starts again, as the checkpoint cannot be used: {}; it is kept as ConfigMap {}",
          restored.error().message, store_.name_of(stored.uid, true)));
  entry.trouble_ends_at = uptime() + kDay;
}

void CheckpointController::work(const std::stop_token& stop) {
  for (Duration saved_at = uptime(); sleep_for(kBetweenWrites, stop);) {
    if (!restored_ || !context_.leading()) continue;
    // A long backlog of cuts takes all the spare calls, and must not stop checkpoints altogether.
    context_.kube.wait_for_spare(uptime() + 1s, stop);
    if (remove_an_orphan(stop)) continue;
    const std::optional<std::string> uid = next_in_turn(uptime() - saved_at);
    if (!uid) continue;
    saved_at = uptime();
    (void)save(*uid, stop);
  }
}

/// One that cannot be deleted is left for the next leader, so that it holds up no saving.
bool CheckpointController::remove_an_orphan(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (orphans_.empty()) return false;
  const Orphan orphan = std::move(orphans_.front());
  orphans_.pop_front();
  lock.unlock();
  const Result<> removed = store_.remove(orphan.uid, orphan.is_copy, stop);
  context_.telemetry.count_checkpoint(removed ? "deleted" : "failed");
  lock.lock();
  if (!removed && !needs_a_person(removed.error())) orphans_.push_back(orphan);
  return true;
}

std::optional<std::string> CheckpointController::next_in_turn(Duration since_last) {
  const std::scoped_lock lock(mutex_);
  if (since_last * std::ssize(entries_) < context_.options.time_between_checkpoints())
    return std::nullopt;
  if (line_.empty()) line_ = longest_unsaved_last();
  std::string uid = std::move(line_.back());
  line_.pop_back();
  if (const auto next = entries_.find(uid); next != entries_.end())
    next->second.turn = ++last_turn_;
  return uid;
}

std::vector<std::string> CheckpointController::longest_unsaved_last() const {
  std::vector<std::pair<std::int64_t, std::string_view>> order;
  order.reserve(entries_.size());
  for (const auto& [uid, entry] : entries_) order.emplace_back(entry.turn, uid);
  std::ranges::sort(order, std::greater());
  return order | std::views::values | std::ranges::to<std::vector<std::string>>();
}

/// Works on a copy of the entry, so that no tick waits for the API server.
Result<> CheckpointController::save(const std::string& uid, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!entries_.contains(uid) || entries_.at(uid).state == State::kNewer) return {};
  Entry entry = entries_.at(uid);
  lock.unlock();

  Result<> outcome = write(uid, entry, stop);
  if (!outcome && !stop.stop_requested()) {
    log::warn("cannot write a checkpoint",
              {{"name", store_.name_of(uid)}, {"error", outcome.error().message}});
    context_.telemetry.count_checkpoint("failed");
  }
  if (!outcome && needs_a_person(outcome.error())) {
    entry.trouble =
        problem("CheckpointFailed", "a restart would lose its history: " + outcome.error().message);
    entry.trouble_ends_at = Duration::max();
  }

  lock.lock();
  const bool gone = !entries_.contains(uid);
  entries_[uid] = std::move(entry);
  lock.unlock();
  if (gone) remove(uid);
  return outcome;
}

Result<> CheckpointController::write(const std::string& uid, Entry& entry,
                                     const std::stop_token& stop) {
  if (entry.state == State::kCorrupt) {
    entry.has_copy = true;
    NA_TRY(store_.set_aside(uid, stop));
    entry.state = State::kStored;
  }
  std::optional<Reconciler::Saved> saved = entry.reconciler->save(entry.revision);
  // A workload without pods learns nothing, so no write would show that its ConfigMap has gone.
  if (!saved && entry.state == State::kStored && !NA_TRY(store_.exists(uid, stop))) {
    entry.state = State::kAbsent;
    entry.revision.reset();
    saved = entry.reconciler->save(std::nullopt);
  }
  if (!saved) return {};
  // A write that seems to fail may have been made.
  const bool exists = std::exchange(entry.state, State::kStored) == State::kStored;
  NA_TRY(store_.write(uid, saved->bytes, exists, stop));
  context_.telemetry.count_checkpoint("written");
  entry.revision = saved->revision;
  if (entry.trouble_ends_at == Duration::max()) entry.trouble.reset();
  return {};
}

void CheckpointController::flush(Duration within) {
  if (!thread_.joinable()) return;
  thread_ = {};
  if (!restored_ || !context_.leading()) return;
  std::stop_source deadline;
  const std::jthread timer([&](const std::stop_token& done) {
    sleep_for(within, done);
    deadline.request_stop();
  });

  for (line_ = longest_unsaved_last(); !line_.empty() && !deadline.stop_requested();
       line_.pop_back()) {
    // With no answer to one, there will be none to the rest.
    const Result<> saved = save(line_.back(), deadline.get_token());
    if (!saved && saved.error().status == 0) break;
  }
  log::info("flushed checkpoints", {{"left", std::to_string(line_.size())}});
}

}  // namespace na::controllers
