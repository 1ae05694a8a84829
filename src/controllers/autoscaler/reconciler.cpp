#include "controllers/autoscaler/reconciler.h"

namespace na::controllers {

void Reconciler::assign(ReconcileJob job) {
  const std::scoped_lock lock(mutex_);
  // Samples from before a jump of the clock belong to another time.
  if (job_.tick && job_.tick->clock_jumps != job.tick->clock_jumps) metrics_.reset();
  job_ = std::move(job);
}

void Reconciler::deliver(SharedMetrics metrics) {
  const std::scoped_lock lock(mutex_);
  metrics_ = std::move(metrics);
}

void Reconciler::use(std::shared_ptr<cluster::TargetFinder> finder) {
  const std::scoped_lock lock(mutex_);
  job_.finder = std::move(finder);
}

std::shared_ptr<const api::Autoscaler> Reconciler::autoscaler() {
  const std::scoped_lock lock(mutex_);
  return job_.autoscaler;
}

estimate::WeekOfPeaks Reconciler::peaks(model::Resource resource, Instant now) {
  const std::scoped_lock lock(mutex_);
  if (!collector_) return {};
  return collector_->with_engine(
      [&](const engine::Engine& engine) { return engine.usage().peaks(resource, now); });
}

bool Reconciler::wants_metrics() {
  const std::scoped_lock lock(mutex_);
  const auto& spec = job_.autoscaler->spec;
  return spec && (!spec->prometheus || (collector_ && collector_->wants_metrics()));
}

FollowUp Reconciler::reconcile(std::optional<nodes::Priority> turn, const std::stop_token& stop) {
  // Before the pods are read, or a pass that had to wait would decide on old ones.
  std::unique_lock pass_lock(pass_mutex_, std::defer_lock);
  turn ? pass_lock.lock() : (void)pass_lock.try_lock();

  std::unique_lock lock(mutex_);
  const ReconcileJob job = job_;
  const SharedMetrics metrics = std::exchange(metrics_, nullptr);
  lock.unlock();
  if (!job.tick || job.tick->clock_has_jumped()) return {};

  const Instant now = context_.clock();
  auto target = resolve_target(*job.autoscaler, context_.options, *job.finder, Detail::kWithPods);
  const std::shared_ptr<Collector> collector = target ? adopt(job) : nullptr;
  if (target && !collector) return {};
  if (collector && metrics) collector->take(*metrics, *target, now);
  // Another pass is writing. The samples are in, and the queue runs this one right after that.
  if (!pass_lock) return {.write = nodes::Priority::kGrowth};

  const std::optional<Instant> resized_at = memory_.resized_at;
  ReconcilePass pass(context_, job, memory_, turn, now, stop);
  if (!target) {
    pass.report(target.error());
  } else if (pass.size(std::move(*target), *collector, recalled_.lock() != collector)) {
    recalled_ = collector;
  }
  const FollowUp& follow_up = pass.follow_up();
  if (pass.rate_limited()) context_.telemetry.count_postponement();

  lock.lock();
  if (memory_.resized_at != resized_at) ++resize_passes_;
  if ((turn || !follow_up.write) && pass.had_samples_or_failure()) finish_tick(job);
  return follow_up;
}

void Reconciler::finish_tick(const ReconcileJob& job) {
  if (job.tick->number <= finished_tick_) return;
  finished_tick_ = job.tick->number;
  job.tick->progress.finish_one();
}

std::shared_ptr<Collector> Reconciler::adopt(const ReconcileJob& job) {
  const std::scoped_lock lock(mutex_);
  const api::Autoscaler& autoscaler = *job.autoscaler;
  if (autoscaler.generation != job_.autoscaler->generation) return nullptr;

  const Duration jump =
      job_.tick->clock_jumps - std::exchange(clock_jumps_, job_.tick->clock_jumps);
  if (collector_ && jump != 0s)
    collector_->with_engine([&](engine::Engine& engine) { engine.shift_clock(jump); });
  // An annotation does not change the generation.
  const Instant reset_at = autoscaler.spec->reset_history_at;
  const auto is_to_be_reset = [&](const engine::Engine& engine) {
    const Instant now = context_.clock();
    return std::max(engine.usage().history_start(), now - 14 * kDay) < reset_at && reset_at <= now;
  };
  if (collector_ && reset_at > Instant() && collector_->with_engine(is_to_be_reset))
    collector_.reset();
  if (collector_ && autoscaler.generation == generation_) return collector_;

  generation_ = autoscaler.generation;
  model::Settings settings = *autoscaler.spec->settings;
  settings.resize_timeout = context_.options.resize_timeout;
  settings.rollout_timeout = context_.options.rollout_timeout;
  settings.start_up_boost = settings.start_up_boost && context_.options.start_up_boost;
  settings.move_timeout = context_.options.move_timeout;
  if (!collector_ || autoscaler.source_key != source_key_) {
    source_key_ = autoscaler.source_key;
    const std::unique_ptr<engine::Checkpoint> restored = std::move(restored_);
    engine::Engine engine = restored && restored->source == source_key_
                                ? std::move(restored->engine)
                                : engine::Engine(settings, forecasters());
    // Only Prometheus can give the time since then again.
    if (is_to_be_reset(engine))
      engine.start_history_at(autoscaler.spec->prometheus ? reset_at
                                                          : align_down(context_.clock(), 1s));
    collector_ = std::make_shared<Collector>(context_, autoscaler, std::move(engine));
  }
  collector_->with_engine([&](engine::Engine& engine) { engine.reconfigure(settings); });
  return collector_;
}

bool Reconciler::wants_read() {
  const std::scoped_lock lock(mutex_);
  return collector_ && collector_->wants_read(context_.clock());
}

bool Reconciler::read_prometheus(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const ReconcileJob job = job_;
  const std::shared_ptr<Collector> collector = collector_;
  // After an edit, the target must not be read into the history of the one before.
  const bool current = collector && job.autoscaler->generation == generation_;
  lock.unlock();
  if (!current) return false;
  const auto target =
      resolve_target(*job.autoscaler, context_.options, *job.finder, Detail::kWithPods);
  target ? collector->read_prometheus(*target, job.autoscaler->spec->health_check.get(), stop)
         : collector->skip_read();
  return target && collector->is_behind() && collector->wants_read(context_.clock());
}

std::optional<Reconciler::Saved> Reconciler::save(std::optional<std::uint64_t> known) {
  const std::scoped_lock lock(mutex_);
  const auto save_if_new = [&](const engine::Engine& engine,
                               std::uint64_t source) -> std::optional<Saved> {
    const std::uint64_t revision = revision_of(engine);
    if (revision == known) return std::nullopt;
    return Saved{save_checkpoint(engine, source, context_.clock()), revision};
  };
  if (restored_) return save_if_new(restored_->engine, restored_->source);
  if (!collector_) return std::nullopt;
  return collector_->with_engine([&](const engine::Engine& engine) {
    return collector_->has_history_to_save() ? save_if_new(engine, source_key_) : std::nullopt;
  });
}

Result<Reconciler::Restored> Reconciler::restore(std::string_view bytes, std::int64_t format) {
  auto checkpoint = std::make_unique<engine::Checkpoint>(
      NA_TRY(engine::load_checkpoint(bytes, forecasters(), format)));
  const std::scoped_lock lock(mutex_);
  restored_ = std::move(checkpoint);
  collector_.reset();
  return Restored{restored_->saved_at, revision_of(restored_->engine)};
}

std::uint64_t Reconciler::revision_of(const engine::Engine& engine) const {
  const Instant sampled_at = engine.usage().latest_at().value_or(Instant());
  // A run is saved only once it has ended, which is after its last sample.
  return (static_cast<std::uint64_t>(sampled_at.time_since_epoch().count()) << 16U) +
         resize_passes_ - (engine.usage().runs_under_way() << 8U);
}

forecast::Factory Reconciler::forecasters() const {
  return context_.model_client != nullptr ? forecast::with_model(*context_.model_client)
                                          : forecast::without_model;
}

}  // namespace na::controllers
