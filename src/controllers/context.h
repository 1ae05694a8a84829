#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <vector>

#include "base/time.h"
#include "cluster/cluster.h"
#include "controllers/actuation/change_events.h"
#include "controllers/actuation/rollout_slots.h"
#include "controllers/actuation/room_reservations.h"
#include "controllers/actuation/room_sharing.h"
#include "controllers/autoscaler/hand_back.h"
#include "controllers/moves/held_room.h"
#include "controllers/telemetry.h"
#include "forecast/neural.h"
#include "http/client.h"
#include "http/url.h"
#include "kube/client.h"
#include "sources/prometheus/listed_server.h"
#include "sources/prometheus/reply_budget.h"

namespace na::controllers {

/// What the operator's administrator decides, as opposed to an autoscaler's author.
struct Options {
  std::string ns;  ///< The operator's own.
  Duration sample_interval = 20s;
  std::optional<Duration> checkpoint_interval;  ///< 0 for no checkpoints.
  bool dry_run = false;
  bool allow_cross_namespace = false;
  std::vector<http::Url> allowed_prometheus_urls;  ///< Empty allows any.
  bool pod_groups = true;
  bool policies = true;
  size_t max_concurrent_rollouts = 3;
  Duration resize_timeout = model::Settings().resize_timeout;
  Duration rollout_timeout = model::Settings().rollout_timeout;
  size_t max_concurrent_moves = 10;  ///< Of workloads. With 0, nothing is ever evicted.
  Duration move_timeout = model::Settings().move_timeout;
  std::string placeholder_image;
  bool patch_min_replicas = false;
  bool start_up_boost = true;
  std::string team_label = "team";
  std::vector<sources::ListedServer> prometheus_identities;

  Duration turn_length = 500ms;  ///< In the ActuationQueue.

  /// For what someone is waiting on.
  Duration quick_interval() const { return std::min<Duration>(sample_interval, 1s); }

  /// Five seconds at the default interval.
  Duration move_poll_interval() const { return std::max(sample_interval / 4, quick_interval()); }

  /// Ten minutes at the default interval.
  Duration time_between_checkpoints() const {
    return checkpoint_interval.value_or(30 * sample_interval);
  }
  Duration clock_settles_in() const { return std::min<Duration>(50 * sample_interval, 5min); }
  /// How long a pod may go without samples before it is given a size that needs no watching: ten
  /// minutes at the default interval.
  Duration source_given_up_after() const { return std::min<Duration>(30 * sample_interval, 10min); }
  /// How long a source may leave a read unanswered before a condition says so: a minute at the
  /// default interval.
  Duration source_is_slow_after() const { return std::max<Duration>(3 * sample_interval, 10s); }
  /// How often things that seldom matter are refreshed: five minutes at the default interval.
  Duration slow_interval() const { return std::min<Duration>(15 * sample_interval, 5min); }
};

/// What every controller shares. All of it is safe to use from any thread.
struct Context {
  Options options;
  const cluster::Cluster& cluster;
  kube::Client& kube;
  sources::Connector http;
  Telemetry& telemetry;
  forecast::ModelClient* model_client = nullptr;  ///< If a model is loaded.
  /// Whether a pod created in this namespace now would get its sizes; if not, why.
  std::function<Result<>(const std::string& ns, const std::stop_token& stop)> webhook_serves;
  /// Whether this replica may write now.
  std::function<bool()> leading;
  RolloutSlots rollouts;
  HandBacks hand_backs;
  ChangeEvents change_events;
  RoomReservations room{cluster};
  RoomSharing sharing{cluster};
  RolloutSlots moves;
  HeldRoom held_room{*this};
  sources::ReplyBudget replies;
  /// The time that decisions are made at.
  std::function<Instant()> clock = wall_clock;
  std::atomic<model::ResizeSupport> support;  ///< As last read from the API server.
};

}  // namespace na::controllers
