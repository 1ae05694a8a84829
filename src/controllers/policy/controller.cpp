#include "controllers/policy/controller.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "api/codec/codec.h"
#include "api/core/objects.h"
#include "api/core/patches.h"
#include "base/log.h"
#include "base/text.h"
#include "cluster/other_workloads.h"
#include "controllers/policy/savings.h"
#include "controllers/status_writer.h"
#include "kube/events.h"

namespace na::controllers {
namespace {

using AutoscalerPointer = std::shared_ptr<const api::Autoscaler>;

/// Whether it is for a selector or a custom owner that has had pods within the span of a history.
bool may_come_back(const api::Autoscaler& autoscaler, Instant now) {
  const std::optional<model::WorkloadName> name = autoscaler.spec->target;
  if (!name || (name->kind.is_known() && name->kind != model::kSelector)) return false;
  const api::Status status = autoscaler.status.unpack();
  const api::Condition* source = api::find_condition(status.conditions, "MetricsReady");
  if (status.runs && status.runs->last_at) return status.runs->last_at > now - 14 * kDay;
  return source == nullptr || source->status == "True" ||
         source->last_transition_time > now - 14 * kDay;
}

api::Condition shadowed_condition(std::int64_t count, const std::set<std::string>& by,
                                  std::int64_t generation) {
  return {"Shadowed", "True", "OtherPolicy",
          fmt::format("{} {} to policy {}, by priority or else by age", counted(count, "workload"),
                      count == 1 ? "goes" : "go", fmt::join(by | std::views::take(5), " or ")),
          generation};
}

/// `before` with the figures of `next` that move all the time, once it has some.
api::PolicyStatus with_drift(api::PolicyStatus before, const api::PolicyStatus& next) {
  before.nodes = next.nodes;
  if (!before.totals) return before;
  before.totals = next.totals;
  before.observed_risk_percent = next.observed_risk_percent;
  before.days_short_percent = next.days_short_percent;
  before.by_namespace = next.by_namespace;
  before.by_team = next.by_team;
  return before;
}

}  // namespace

/// One pass over every workload.
class PolicyController::PolicyPass {
 public:
  struct Entry {
    std::shared_ptr<const api::Policy> policy;
    api::PolicyStatus status;
    std::int64_t failing = 0;  ///< Of its autoscalers, those that cannot read their source.
    std::string source_failure;
    std::set<std::string> shadowed_by;
    PolicySavings savings;

    void add(const api::Status& own, const std::string& ns, std::string_view team_of_namespace) {
      ++*status.managed;
      const api::Condition* ready = api::find_condition(own.conditions, "Ready");
      if (ready != nullptr && ready->status == "True") ++*status.ready;
      savings.add(own, ns, own.team.empty() ? team_of_namespace : own.team);
      const api::Condition* source = api::find_condition(own.conditions, "MetricsReady");
      if (source != nullptr && source->reason == "FetchFailed" && failing++ == 0)
        source_failure = source->message;
    }

    /// A slip in its spec must not cost the autoscalers that it has made their history.
    bool holds_still() const { return !policy->valid || policy->deleting; }
  };

  PolicyPass(PolicyController& owner, Instant now, const std::stop_token& stop)
      : owner_(owner), now_(now), stop_(stop) {
    for (const auto& policy : owner.policies_->all()) entries.emplace_back(policy);
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
      return std::pair(-entry.policy->spec.priority, std::string_view(entry.policy->created));
    });
  }

  void run() {
    const cluster::Cluster& cluster = owner_.context_.cluster;
    for (const AutoscalerPointer& one : cluster.autoscalers->all()) {
      if (one->copied) disown(*one);
      if (one->policy_uid.empty()) {
        // One that may not reach into another namespace must not take its workload away either.
        if (owner_.context_.options.allow_cross_namespace ||
            one->workload.starts_with(one->ns + '/'))
          by_hand_.insert(one->workload);
      } else {
        made_.emplace(one->workload, one);
      }
    }
    for (const auto& [kind, workloads] : cluster.workloads()) {
      if (!kind.traits().top_level) continue;
      for (const auto& one : workloads->all()) {
        const model::Workload workload = one->unpack();
        if (!workload.owner || workload.owner->kind != model::kCronJob)
          cover(workload.ns, {kind, workload.name}, &workload.policy_metadata);
      }
    }
    cover_other_workloads();
    for (const auto& [workload, left] : made_) remove(*left);
  }

  std::vector<Entry> entries;  ///< By priority, then oldest first.

 private:
  Entry* entry_of(const api::Autoscaler& autoscaler) {
    const auto found = std::ranges::find(entries, autoscaler.policy_uid,
                                         [](const Entry& entry) { return entry.policy->uid; });
    return found == entries.end() ? nullptr : &*found;
  }

  void cover_other_workloads_in(const std::string& ns) {
    const auto metadata = owner_.namespaces_->find("", ns);
    std::vector<std::string> group_by;
    bool lists_kinds = false;
    for (const Entry& entry : entries) {
      const api::PolicySpec& spec = entry.policy->spec;
      if (!metadata || !entry.policy->valid ||
          (spec.namespaces && !spec.namespaces->matches(metadata->labels)))
        continue;
      group_by.append_range(spec.group_by);
      lists_kinds = lists_kinds || !spec.kinds.empty();
    }
    if (group_by.empty() && !lists_kinds) return;
    for (const cluster::OtherWorkload& one :
         other_workloads(owner_.context_.cluster, ns, group_by)) {
      seen_.insert(workload_key(ns, one.name));
      if (!one.overlaps) cover(ns, one.name, &one.metadata);
    }
  }

  void cover_other_workloads() {
    for (const std::string& ns : owner_.context_.cluster.pods->namespaces())
      cover_other_workloads_in(ns);
    // Such a workload shows only while it has pods, and must not lose its history in between.
    std::vector<AutoscalerPointer> idle;
    for (const auto& [key, one] : made_) {
      if (one->spec && !seen_.contains(key) && may_come_back(*one, now_)) idle.push_back(one);
    }
    for (const AutoscalerPointer& one : idle) cover(one->ns, *one->spec->target, nullptr);
  }

  /// Without `metadata` it has no pods, and can only stay with the policy that has it.
  void cover(const std::string& in, const model::WorkloadName& name,
             const model::PolicyMetadata* metadata) {
    const std::string key = workload_key(in, name);
    const auto made = made_.find(key);
    const AutoscalerPointer existing = made == made_.end() ? nullptr : made->second;
    const auto ns = owner_.namespaces_->find("", in);
    if (!ns) {  // Its watch lags, so nothing can be said of it.
      made_.erase(key);
      return;
    }
    Entry* chosen = choose(in, name, metadata, *ns, existing ? entry_of(*existing) : nullptr);
    if (chosen == nullptr) return;
    if (existing) made_.erase(made);
    if (existing)
      chosen->add(existing->status.unpack(), in,
                  ns->labels.find(owner_.context_.options.team_label).value_or(""));
    if (!chosen->holds_still()) keep(*chosen->policy, in, name, existing.get());
  }

  /// Counts the workload for each policy that matches it, and returns the one that is to have it.
  Entry* choose(const std::string& in, const model::WorkloadName& name,
                const model::PolicyMetadata* metadata, const model::PolicyMetadata& ns,
                Entry* holder) {
    if (in == owner_.context_.options.ns || (metadata != nullptr && metadata->deleting) ||
        ns.deleting || std::ranges::contains(model::kSystemNamespaces, in))
      return nullptr;
    const bool opted_out = (metadata != nullptr && metadata->opted_out) || ns.opted_out;
    const bool free = !opted_out && !by_hand_.contains(workload_key(in, name));
    const auto selects = [&](const Entry& entry) {
      return metadata != nullptr ? entry.policy->selects(name, *metadata, ns)
                                 : &entry == holder && entry.policy->covers(name, ns);
    };
    Entry* chosen = free && holder != nullptr && holder->holds_still() ? holder : nullptr;
    for (Entry& entry : entries) {
      // Of an invalid policy, not even the selectors can be trusted.
      if (entry.holds_still() ? &entry != chosen : !selects(entry)) continue;
      ++*entry.status.matched;
      if (free && chosen == nullptr) chosen = &entry;
      if (chosen == &entry) continue;
      ++*(opted_out ? entry.status.opted_out : entry.status.yielded);
      if (chosen == nullptr) continue;
      ++*entry.status.shadowed;
      entry.shadowed_by.insert(chosen->policy->name);
    }
    return chosen;
  }

  void keep(const api::Policy& policy, const std::string& ns, const model::WorkloadName& workload,
            const api::Autoscaler* existing) {
    if (existing == nullptr) {
      // One that has this very target and name is ours, and has just reached the cache.
      const auto namesake =
          owner_.context_.cluster.autoscalers->find(ns, api::autoscaler_name(workload));
      if (namesake && namesake->workload == workload_key(ns, workload)) return;
      write(policy, ns,
            {.method = "POST",
             .path = cluster::kAutoscalers.in(ns),
             .body = autoscaler_for(policy, workload,
                                    api::autoscaler_name(workload, namesake != nullptr))});
    } else if (existing->policy_uid != policy.uid || existing->fingerprint != policy.fingerprint) {
      const bool patched = write(policy, ns,
                                 {.method = "PATCH",
                                  .path = cluster::kAutoscalers.named(ns, existing->name),
                                  .body = adoption_patch(policy, workload, *existing),
                                  .content_type = kube::kJsonPatch});
      if (patched && was_edited(policy, *existing)) announce_revert(policy, *existing);
    }
  }

  /// As opposed to being of an earlier template, which may be from before this process.
  bool was_edited(const api::Policy& policy, const api::Autoscaler& autoscaler) const {
    return autoscaler.policy_uid == policy.uid &&
           policy.status.observed_generation == policy.generation &&
           !owner_.memories_[policy.uid].fingerprints.contains(autoscaler.fingerprint);
  }

  void announce_revert(const api::Policy& policy, const api::Autoscaler& autoscaler) const {
    kube::record_event(
        owner_.context_.kube,
        {std::string(api::kApiVersion), std::string(api::kAutoscalerKind), autoscaler.ns,
         autoscaler.name, autoscaler.uid},
        {true, "EditReverted",
         fmt::format("policy {} has undone an edit of this object. To differ from it, annotate the "
                     "workload, or write a NeuralAutoscaler under another name",
                     policy.name)},
        now_, stop_);
  }

  /// Or Kubernetes would delete a user's copy with the policy.
  void disown(const api::Autoscaler& copy) {
    (void)owner_.context_.kube.send(
        {.method = "PATCH",
         .path = cluster::kAutoscalers.named(copy.ns, copy.name),
         .body = fmt::format(R"({{"metadata":{{"resourceVersion":{},"ownerReferences":null}}}})",
                             string_literal(copy.version)),
         .content_type = kube::kMergePatch},
        stop_);
  }

  /// Those of a policy that is gone are Kubernetes's to delete, or to orphan if the user said so.
  void remove(const api::Autoscaler& autoscaler) {
    const Entry* entry = entry_of(autoscaler);
    if (entry == nullptr || entry->policy->deleting) return;
    if (autoscaler.at_work)
      owner_.context_.hand_backs.start(owner_.context_, autoscaler.workload, autoscaler.uid, stop_);
    write(*entry->policy, autoscaler.ns,
          {.method = "DELETE",
           .path = cluster::kAutoscalers.named(autoscaler.ns, autoscaler.name),
           .body = fmt::format(R"({{"preconditions":{{"resourceVersion":{}}}}})",
                               string_literal(autoscaler.version))});
  }

  /// A refusal, as by a quota, holds up calls of its kind in its namespace, and no others.
  /// Returns whether it was done.
  bool write(const api::Policy& policy, const std::string& ns, const kube::Call& call) {
    Memory& memory = owner_.memories_[policy.uid];
    if (std::exchange(memory.generation, policy.generation) != policy.generation)
      memory.retry_at.clear();
    const std::string key = call.method + ns;
    const auto retry = memory.retry_at.find(key);
    if (stop_.stop_requested() || (retry != memory.retry_at.end() && now_ < retry->second))
      return false;
    const auto answer = owner_.context_.kube.send(call, stop_);
    if (answer || answer.error().status == kube::kConflict ||
        answer.error().status == kube::kNotFound || stop_.stop_requested())
      return answer.has_value();
    memory.refusal = fmt::format("namespace {}: {}", ns, answer.error().message);
    memory.retry_at[key] = now_ + memory.backoff.next();
    log::warn("cannot apply a policy", {{"policy", policy.name}, {"error", memory.refusal}});
    return false;
  }

  PolicyController& owner_;
  Instant now_;
  const std::stop_token& stop_;
  std::set<std::string> by_hand_;
  std::set<std::string> seen_;  ///< The keys of the selectors and custom owners so far.
  std::multimap<std::string, AutoscalerPointer> made_;  ///< By workload, until accounted for.
};

PolicyController::PolicyController(Context& context)
    : context_(context),
      policies_(context.kube, cluster::kPolicies, api::decode_policy, kube::Presence::kOptional),
      namespaces_(context.kube, {"/api/v1", "namespaces"}, api::decode_policy_metadata) {}

void PolicyController::tick(const std::stop_token& stop) {
  if (!policies_->synced() || !namespaces_->synced()) return;
  const Instant now = wall_clock();
  PolicyPass round(*this, now, stop);
  for (const PolicyPass::Entry& entry : round.entries)
    memories_[entry.policy->uid].fingerprints.insert(entry.policy->fingerprint);
  if (!round.entries.empty()) round.run();
  context_.telemetry.set_teams(teams_of_namespaces());
  std::set<std::string> live;
  for (PolicyPass::Entry& entry : round.entries) {
    live.insert(entry.policy->uid);
    if (entry.failing < entry.status.managed) entry.source_failure.clear();
    entry.savings.write_to(entry.status);
    entry.status.nodes = std::ssize(context_.cluster.nodes->all());
    if (!stop.stop_requested())
      publish(*entry.policy, std::move(entry.status), entry.source_failure, entry.shadowed_by, now,
              stop);
  }
  std::erase_if(memories_, [&](const auto& entry) { return !live.contains(entry.first); });
}

std::map<std::string, std::string> PolicyController::teams_of_namespaces() const {
  std::map<std::string, std::string> teams;
  for (const auto& ns : namespaces_->all()) {
    const auto name = ns->labels.find("kubernetes.io/metadata.name");
    const auto team = ns->labels.find(context_.options.team_label);
    if (name && team) teams.emplace(*name, *team);
  }
  return teams;
}

void PolicyController::publish(const api::Policy& policy, api::PolicyStatus status,
                               const std::string& source_failure,
                               const std::set<std::string>& shadowed_by, Instant now,
                               const std::stop_token& stop) {
  Memory& memory = memories_[policy.uid];
  std::erase_if(memory.retry_at, [&](const auto& entry) { return entry.second <= now; });
  if (memory.retry_at.empty()) memory.backoff.reset();

  api::Condition ready{"Ready", "True", "Applied", "every matching workload is accounted for",
                       policy.generation};
  if (!source_failure.empty())
    ready = {"Ready", "False", "FetchFailed",
             "none of its autoscalers can read usage: " + source_failure, policy.generation};
  if (!memory.retry_at.empty())
    ready = {"Ready", "False", "Refused", memory.refusal, policy.generation};
  if (!policy.valid)
    ready = {"Ready", "False", "InvalidSpec", policy.valid.error().message, policy.generation};
  const api::PolicyStatus& before = memory.written ? *memory.written : policy.status;
  set_transition_time(ready, before.conditions, now);
  status.conditions = {ready};
  if (!shadowed_by.empty()) {
    set_transition_time(status.conditions.emplace_back(shadowed_condition(
                            status.shadowed.value_or(0), shadowed_by, policy.generation)),
                        before.conditions, now);
  }
  status.observed_generation = policy.generation;
  status.mode = policy.resizes ? "Resize" : "Recommend";
  if (!policy.valid) status.mode = before.mode;

  if (status == before || (status == with_drift(before, status) &&
                           now - memory.written_at < context_.options.slow_interval()))
    return;
  if (write_status(context_.kube, {cluster::kPolicies, "", policy.name, policy.uid},
                   api::encode(status), stop)) {
    memory.written = std::move(status);
    memory.written_at = now;
  }
}

}  // namespace na::controllers
