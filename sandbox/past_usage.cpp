#include "sandbox/past_usage.h"

#include "cluster/target_finder.h"
#include "controllers/checkpoint/store.h"
#include "engine/checkpoint.h"
#include "sandbox/sandbox.h"

namespace na::sandbox {

Result<> give_history(ControlPlane& plane, const std::string& ns, const std::string& autoscaler,
                      Duration length, const Demand& demand) {
  cluster::Cluster cluster;
  NA_TRY(cluster.load(plane.client(), {ns}));
  const auto object = cluster.autoscalers->find(ns, autoscaler);
  if (!object || !object->spec) return fail("there is no valid autoscaler {}", autoscaler);
  const model::Target target =
      NA_TRY(cluster::TargetFinder(cluster).find(ns, *object->spec->target));

  engine::Engine engine(*object->spec->settings);
  const Instant now = wall_clock();
  // As at its first pass, where it learns of any HPA.
  engine.snapshot({target}, {}, now - length);
  for (Instant at = now - length; at < now; at += 5min) {
    history::Frame frame{at};
    for (const auto& pod : target.pods)
      frame.readings.emplace_back(pod->name, "app", demand(pod->name, "app", at));
    engine.observe(frame, nullptr);
  }
  return controllers::CheckpointStore(plane.client(), std::string(kOperatorNamespace))
      .write(object->uid, save_checkpoint(engine, object->source_key, now), false, {});
}

}  // namespace na::sandbox
