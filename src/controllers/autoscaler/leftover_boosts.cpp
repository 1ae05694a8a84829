#include "controllers/autoscaler/leftover_boosts.h"

#include "cluster/target_finder.h"
#include "controllers/actuation/resizer.h"
#include "sizing/boost.h"

namespace na::controllers {

void end_leftover_boosts(Context& context, const std::stop_token& stop) {
  if (context.options.dry_run) return;
  const Instant now = context.clock();
  const Instant a_while_ago = now - std::max<Duration>(3 * context.options.sample_interval, 3s);
  std::optional<cluster::TargetFinder> finder;
  for (const auto& [ns, name] : context.cluster.pods->boosted()) {
    const auto pod = context.cluster.pods->find(ns, name);
    if (!pod || !sizing::plan_end_of_boosts(pod, a_while_ago).changes()) continue;
    if (!finder) finder.emplace(context.cluster);
    const auto target = finder->find(ns, {model::kPod, name});
    if (!target) continue;
    sizing::Plan plan{sizing::plan_end_of_boosts(target->pods.front(), a_while_ago)};
    const WriteBudget budget(context.kube, nodes::Priority::kGrowth, stop,
                             context.options.turn_length);
    FailedWrites failed;
    Resizer{context, *target, context.support, now, stop, failed}.apply(plan, &budget);
  }
}

}  // namespace na::controllers
