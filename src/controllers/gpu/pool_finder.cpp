#include "controllers/gpu/pool_finder.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "api/core/objects.h"
#include "api/core/placement.h"
#include "base/log.h"

namespace na::controllers {
namespace {

/// Gates are lifted on the same thread, and must not wait for one tenant's many constraints.
constexpr int kNodeListsPerTick = 4;

/// The card's own label is set only once a node has joined. Karpenter lets NotIn pass for a label
/// that it does not know, and would buy the same small card again, so it is also told by labels
/// that it does know.
constexpr std::array<std::string_view, 6> kLabelsThatTellCards{
    api::kCardLabel,
    "node.kubernetes.io/instance-type",
    "karpenter.k8s.aws/instance-gpu-name",
    "eks.amazonaws.com/instance-gpu-name",
    "karpenter.azure.com/sku-gpu-name",
    "cloud.google.com/gke-accelerator"};

/// The values of a label that no node with a larger card has. One instance type may come with
/// several cards.
std::vector<std::string> only_on_cards_up_to(
    model::Amount mib, std::string_view label,
    const std::vector<std::shared_ptr<const api::GpuNode>>& nodes) {
  std::map<std::string, model::Amount> largest;
  for (const auto& node : nodes) {
    if (const auto value = node->labels.find(label); value != node->labels.end())
      largest[value->second] = std::max(largest[value->second], node->card_mib);
  }
  std::erase_if(largest, [&](const auto& entry) { return entry.second > mib; });
  return largest | std::views::keys | std::ranges::to<std::vector>();
}

/// Those where one more pod would break the constraint.
std::vector<std::string> full_domains(const std::map<std::string, std::int64_t>& pods,
                                      json::View constraint) {
  const bool too_few = std::ssize(pods) < constraint["minDomains"].integer().value_or(1);
  std::int64_t fewest = too_few ? 0 : model::kLargestAmount;
  for (const auto& [domain, count] : pods) fewest = std::min(fewest, count);
  std::vector<std::string> full;
  for (const auto& [domain, count] : pods) {
    if (count - fewest >= constraint["maxSkew"].integer().value_or(1)) full.push_back(domain);
  }
  return full;
}

}  // namespace

PoolFinder::PoolFinder(Context& context, model::PerResource<model::Amount> unknown_node)
    : context_(context),
      unknown_node_(unknown_node),
      nodes_(context.kube, {"/api/v1", "nodes"}, api::decode_gpu_node),
      claims_(context.kube, {"/api/v1", "persistentvolumeclaims"},
              [](json::View claim) { return claim["spec"]["volumeName"].string(); }),
      volumes_(context.kube, {"/api/v1", "persistentvolumes"}, [](json::View volume) {
        const json::View selector = volume["spec"]["nodeAffinity"]["required"];
        return selector ? selector.dump() : "{}";
      }) {}

void PoolFinder::begin_tick(Instant now) {
  std::erase_if(censuses_, [&](const auto& entry) { return entry.second.used_at < now_; });
  now_ = now;
  lists_left_ = kNodeListsPerTick;
  by_placement_.clear();
  by_least_card_.clear();
  pools_.clear();
}

const gpu::Pool* PoolFinder::pool_of(const model::Pod& pod, const std::stop_token& stop) {
  const std::optional<std::string> placement = with_volumes(*pod.scheduling);
  if (!placement) return nullptr;
  const auto [known, is_new] = by_placement_.try_emplace(*placement);
  if (is_new) {
    const Result<std::string> spread = with_spread(*placement, stop);
    if (spread) known->second = &pool_for(*spread);
    if (!spread)
      log::debug("cannot tell yet where a pod may run",
                 {{"pod", pod.name}, {"error", spread.error().message}});
  }
  return known->second != nullptr ? with_card_of((*pod.scheduling->gpu)->memory_mib, *known->second)
                                  : nullptr;
}

/// Nothing if a claim does not exist: no node can make up for that.
std::optional<std::string> PoolFinder::with_volumes(const model::Scheduling& pod) const {
  std::set<std::string> selectors;
  for (const std::string& name : pod.claims) {
    const auto claim = claims_->find(pod.ns, name);
    if (!claim) return std::nullopt;
    if (const auto volume = volumes_->find("", *claim)) selectors.insert(*volume);
  }
  std::string placement = pod.placement;
  for (const std::string& selector : selectors)
    placement = api::narrowed(placement, json::Document::parse(selector).value().root());
  return placement;
}

/// Where cards differ, a placeholder must not settle for one that is too small.
const gpu::Pool* PoolFinder::with_card_of(model::Amount mib, const gpu::Pool& pool) {
  const auto too_small = std::span(pool.cards_mib).first(pool.cards_too_small_for(mib));
  if (too_small.empty() || too_small.size() == pool.cards_mib.size()) return &pool;
  const auto [known, is_new] = by_least_card_.try_emplace({pool.id, too_small.size()});
  if (!is_new) return known->second;
  std::string placement = placement_of(pool.id);
  const json::Document parsed = json::Document::parse(placement).value();
  const auto nodes = nodes_->all([&](const model::NodeTraits& node) {
    return node.card_mib > 0 && api::admits(parsed.root(), node);
  });
  for (const std::string_view label : kLabelsThatTellCards)
    placement =
        api::avoiding(placement, label, only_on_cards_up_to(too_small.back(), label, nodes));
  return known->second = &pool_for(placement);
}

/// A spread constraint cannot see pods from another namespace, so its verdict is carried over as
/// the domains that are too full.
Result<std::string> PoolFinder::with_spread(const std::string& placement,
                                            const std::stop_token& stop) {
  const json::Document parsed = NA_TRY(json::Document::parse(placement));
  std::string narrower = placement;
  for (const json::View constraint : parsed["topologySpreadConstraints"].items()) {
    if (!constraint["labelSelector"]) continue;
    const std::string key = constraint["topologyKey"].string();
    auto nodes =
        nodes_->all([&](const model::NodeTraits& node) { return node.labels.contains(key); });
    std::erase_if(nodes, [&](const auto& node) { return !api::admits(parsed.root(), *node); });
    if (nodes.empty()) continue;
    const std::map<std::string, int>& pods = NA_TRY(census(constraint, stop))->pods_by_node;
    std::map<std::string, std::int64_t> by_domain;
    for (const auto& node : nodes)
      by_domain[node->labels.at(key)] += pods.contains(node->name) ? pods.at(node->name) : 0;
    narrower = api::avoiding(narrower, key, full_domains(by_domain, constraint));
  }
  return narrower;
}

/// Cached pods have no labels, so the API server does the matching.
Result<const PoolFinder::Census*> PoolFinder::census(json::View constraint,
                                                     const std::stop_token& stop) {
  const std::string path = kube::kPods.in(constraint["namespace"].text());
  const std::string selector = api::selector_text(constraint["labelSelector"]);
  const std::string key = path + '?' + selector;
  const auto known = censuses_.find(key);
  if (known != censuses_.end()) {
    known->second.used_at = now_;
    if (lists_left_ == 0 || now_ - known->second.taken_at < context_.options.sample_interval)
      return &known->second;
  }
  if (lists_left_ == 0) return fail("too many spread constraints for one tick");
  --lists_left_;
  Census census{.taken_at = now_, .used_at = now_};
  const auto count = [&](json::View item) {
    const model::Pod pod = api::decode_pod(item);
    if (!pod.finished && !pod.deleting) ++census.pods_by_node[item["spec"]["nodeName"].string()];
  };
  NA_TRY(context_.kube.list(
      {.path = path, .parameters = {{"labelSelector", selector}, {"resourceVersion", "0"}}}, count,
      stop));
  return &(censuses_[key] = std::move(census));
}

const gpu::Pool& PoolFinder::pool_for(const std::string& placement) {
  const std::string id = gpu::fingerprint(placement);
  const auto [known, is_new] = pools_.try_emplace(id, gpu::Pool{id}, placement);
  gpu::Pool& pool = known->second.pool;
  if (!is_new) return pool;
  const json::Document parsed = json::Document::parse(placement).value();
  pool.one_per_node = api::keeps_apart(parsed.root());
  std::set<model::Amount> cards;
  for (const auto& node : nodes_->all()) {
    if (!node->has_gpus || !api::admits(parsed.root(), *node)) continue;
    if (node->card_mib > 0) cards.insert(node->card_mib);
    // One real node, for the largest CPU and the largest memory may not come together.
    const auto host = context_.cluster.host(node->name);
    if (host && host->beside_daemons.cpu > pool.node.cpu) pool.node = host->beside_daemons;
  }
  pool.cards_mib.assign(cards.begin(), cards.end());
  if (pool.node.cpu == 0) pool.node = unknown_node_;
  return pool;
}

}  // namespace na::controllers
