#include "controllers/autoscaler/pass_scheduler.h"

#include "controllers/autoscaler/leftover_boosts.h"
#include "controllers/autoscaler/metrics_lister.h"

namespace na::controllers {
namespace {

using nodes::Priority;

constexpr size_t kWriters = 4;
constexpr size_t kDeciders = 3;
constexpr size_t kPrometheusReaders = 12;
constexpr size_t kQueriesPerPrometheus = 3;
/// About what a watch takes to show a write.
constexpr Duration kCacheLag = 100ms;

}  // namespace

PassScheduler::PassScheduler(Context& context)
    : context_(context),
      writers_(kWriters),
      deciders_(kDeciders, kDeciders),
      prometheus_readers_(kPrometheusReaders, kQueriesPerPrometheus),
      metrics_reader_(1, 1) {}

void PassScheduler::stop() {
  writers_.stop();
  for (kube::WorkQueue* queue : {&metrics_reader_, &prometheus_readers_, &deciders_}) queue->stop();
}

void PassScheduler::decide(const Pointer& reconciler) {
  deciders_.add(reconciler->autoscaler()->uid, "", [this, reconciler](const std::stop_token& stop) {
    follow_up(reconciler, reconciler->reconcile(std::nullopt, stop));
    // Only a tick starts a read, or a source that always has something due would be read without
    // pause.
    if (reconciler->wants_read()) read_prometheus(reconciler);
  });
}

void PassScheduler::decide_with_metrics(std::vector<Pointer> reconcilers,
                                        std::function<void()> listed) {
  if (reconcilers.empty() || listing_.exchange(true)) {
    for (const Pointer& reconciler : reconcilers) decide(reconciler);
    if (reconcilers.empty()) listed();
    return;
  }
  const auto namespace_of = [](const Pointer& reconciler) {
    const auto autoscaler = reconciler->autoscaler();
    return autoscaler->spec ? autoscaler->spec->ns : autoscaler->ns;
  };
  metrics_reader_.add("", "",
                      [=, this, waiting = std::move(reconcilers),
                       done = std::move(listed)](const std::stop_token& stop) {
                        std::set<std::string> namespaces;
                        for (const Pointer& reconciler : waiting)
                          namespaces.insert(namespace_of(reconciler));
                        const auto lists = list_metrics(context_, namespaces, stop);
                        if (stop.stop_requested()) return;
                        for (const Pointer& reconciler : waiting) {
                          // Its spec may have been edited meanwhile.
                          if (const auto list = lists.find(namespace_of(reconciler));
                              list != lists.end())
                            reconciler->deliver(list->second);
                          decide(reconciler);
                        }
                        listing_ = false;
                        done();
                      });
}

void PassScheduler::rescue(const Pointer& reconciler) { write(reconciler, Priority::kRescue, 0s); }

void PassScheduler::follow_share(const Pointer& reconciler) {
  write(reconciler, Priority::kGrowth, 0s);
}

void PassScheduler::retry_hand_backs() {
  writers_.add("hand-backs", Priority::kGrowth,
               [this](Priority /*granted*/, const std::stop_token& stop) {
                 context_.hand_backs.tick(context_, stop);
                 end_leftover_boosts(context_, stop);
               });
}

void PassScheduler::write(const Pointer& reconciler, Priority priority, Duration delay) {
  // An autoscaler that is deleted meanwhile must not be kept alive by its own follow-ups.
  writers_.add(
      reconciler->autoscaler()->uid, priority,
      [this, known = std::weak_ptr(reconciler)](Priority granted, const std::stop_token& stop) {
        if (const Pointer live = known.lock()) follow_up(live, live->reconcile(granted, stop));
      },
      delay);
}

void PassScheduler::read_prometheus(const Pointer& reconciler) {
  const auto autoscaler = reconciler->autoscaler();
  if (!autoscaler->spec || !autoscaler->spec->prometheus) return;
  const std::string server = http::Url::parse(autoscaler->spec->prometheus->url)
                                 .transform(&http::Url::origin)
                                 .value_or("");
  // With the source in the key, a corrected URL does not wait for a read that hangs on the old one.
  prometheus_readers_.add(
      fmt::format("{}/{}", autoscaler->uid, autoscaler->source_key), server,
      [this, known = std::weak_ptr(reconciler)](const std::stop_token& stop) {
        const Pointer live = known.lock();
        if (live && live->read_prometheus(stop)) {
          read_prometheus(live);
        } else if (live && !stop.stop_requested()) {
          decide_on_read(live);
        }
      },
      autoscaler->ns);
}

/// Under a key of its own, so that it does not replace a tick's pass.
void PassScheduler::decide_on_read(const Pointer& reconciler) {
  deciders_.add(reconciler->autoscaler()->uid + "/read", "",
                [this, reconciler](const std::stop_token& stop) {
                  follow_up(reconciler, reconciler->reconcile(std::nullopt, stop));
                });
}

void PassScheduler::follow_up(const Pointer& reconciler, const FollowUp& follow_up) {
  if (follow_up.write)
    write(reconciler, *follow_up.write, follow_up.waits_for_cache ? kCacheLag : 0s);
  if (follow_up.watches_a_move && !follow_up.write)
    write(reconciler, Priority::kGrowth, context_.options.move_poll_interval());
  if (!follow_up.look_again_soon) return;
  // Only a timer, or the workload's routine writes would be brought forward with it at once.
  writers_.add(
      reconciler->autoscaler()->uid + "/again", Priority::kRescue,
      [this, known = std::weak_ptr(reconciler)](Priority /*granted*/,
                                                const std::stop_token& /*stop*/) {
        if (const Pointer live = known.lock()) rescue(live);
      },
      context_.options.quick_interval());
}

}  // namespace na::controllers
