#include "cluster/pod_store.h"

#include <algorithm>
#include <mutex>

#include "api/core/containers.h"
#include "api/core/objects.h"
#include "base/archive.h"
#include "base/text.h"

namespace na::cluster {

using model::Pod;

namespace {

constexpr std::string_view kUuidForm = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
constexpr std::string_view kDigits = "0123456789abcdef";
constexpr size_t kUuidBytes = 16;

std::string uuid_text(std::string_view bytes) {
  std::string text(kUuidForm);
  for (size_t digit = 0; char& c : text) {
    if (c == '-') continue;
    c = kDigits[(static_cast<std::uint8_t>(bytes[digit / 2]) >> (digit % 2 == 0 ? 4U : 0U)) & 15U];
    ++digit;
  }
  return text;
}

/// A UUID as its 16 bytes. Any other UID is padded to be longer than that.
std::string shortened(const std::string& uid) {
  std::string bytes(kUuidBytes, '\0');
  for (size_t digit = 0; const char c : uid) {
    if (c == '-' || digit == 2 * kUuidBytes) continue;
    char& byte = bytes[digit++ / 2];
    byte = static_cast<char>((static_cast<size_t>(byte) << 4U) | (kDigits.find(c) & 15U));
  }
  return uuid_text(bytes) == uid ? bytes : bytes + '=' + uid;
}

std::string restored(std::string_view shortened) {
  return shortened.size() == kUuidBytes ? uuid_text(shortened)
                                        : std::string(shortened.substr(kUuidBytes + 1));
}

/// A status shows only the last two ends of a container, which may both be newer than a tick.
void keep_recent_kills(const Pod& old, Pod& pod) {
  for (model::Container& container : pod.containers) {
    const model::Container* before = find_container(old.containers, container.name);
    if (before != nullptr && before->oom_killed_at && wall_clock() - *before->oom_killed_at < 5min)
      container.oom_killed_at = std::max(container.oom_killed_at, before->oom_killed_at);
  }
}

std::optional<Instant> latest_kill(const Pod& pod) {
  std::optional<Instant> latest;
  for (const model::Container& container : pod.containers)
    latest = std::max(latest, container.oom_killed_at);
  return latest;
}

/// With a `sign` of -1, turns what mostly repeats another field into the difference from it, which
/// packs to next to nothing. With 1, turns it back.
void add_repeated_fields(Pod& pod, int sign) {
  for (model::Container& container : pod.containers) {
    if (container.started_at) *container.started_at += sign * pod.created_at.time_since_epoch();
    if (!container.in_force) continue;
    for (const model::Resource resource : model::kResources) {
      (*container.in_force)[resource].request += sign * container.spec[resource].request;
      (*container.in_force)[resource].limit += sign * container.spec[resource].limit;
    }
  }
}

/// `old` is null for a new pod.
bool needs_an_answer(const Pod* old, const Pod& pod) {
  if (old == nullptr) return latest_kill(pod).has_value();
  return latest_kill(pod) > latest_kill(*old) || (old->ready && pod.starting && pod.resized_at) ||
         !std::ranges::equal(old->containers, pod.containers, {}, &model::Container::restarts,
                             &model::Container::restarts);
}

}  // namespace

std::string_view PodStore::Entry::name() const { return Archive::first_string_of(pod.bytes()); }

Pod PodStore::Entry::unpack() const {
  Pod whole = pod.unpack();
  whole.uid = restored(whole.uid);
  add_repeated_fields(whole, 1);
  if (node != nullptr) whole.node = *node;
  if (owner_uid != nullptr) whole.owner_uid = *owner_uid;
  return whole;
}

PodStore::Pointer PodStore::find(const std::string& ns, std::string_view name) const {
  const std::shared_lock lock(mutex_);
  const auto within = namespaces_.find(ns);
  if (within == namespaces_.end()) return nullptr;
  const auto entry = within->second.pods.find(name);
  return entry == within->second.pods.end() ? nullptr
                                            : std::make_shared<const Pod>(entry->unpack());
}

std::vector<PodStore::Pointer> PodStore::owned_by(const std::string& ns,
                                                  const std::string& owner_uid) const {
  const std::shared_lock lock(mutex_);
  const auto within = namespaces_.find(ns);
  if (within == namespaces_.end()) return {};
  const auto owned = within->second.by_owner.find(owner_uid);
  if (owned == within->second.by_owner.end()) return {};
  std::vector<Pointer> pods;
  pods.reserve(owned->second.pods.size());
  for (const Entry* entry : owned->second.pods)
    pods.push_back(std::make_shared<const Pod>(entry->unpack()));
  return pods;
}

std::vector<PodStore::Pointer> PodStore::pods_where(
    const std::string& ns, const std::function<bool(const Entry&)>& wanted) const {
  const std::shared_lock lock(mutex_);
  std::vector<Pointer> pods;
  const auto within = namespaces_.find(ns);
  if (within == namespaces_.end()) return pods;
  for (const Entry& entry : within->second.pods) {
    if (wanted(entry)) pods.push_back(std::make_shared<const Pod>(entry.unpack()));
  }
  return pods;
}

std::vector<PodStore::Pointer> PodStore::without_owner(const std::string& ns) const {
  return pods_where(ns, [](const Entry& entry) { return entry.owner_uid == nullptr; });
}

std::vector<PodStore::Pointer> PodStore::selected(const std::string& ns,
                                                  const model::LabelSet& selector) const {
  // Replicas are neighbours, and share their labels.
  const model::LabelSet* last = nullptr;
  bool matches = false;
  return pods_where(ns, [&](const Entry& entry) {
    if (std::exchange(last, entry.labels) != entry.labels)
      matches = entry.labels->has_all(selector);
    return matches;
  });
}

model::LabelSet PodStore::labels_of(const std::string& ns, std::string_view pod) const {
  const std::shared_lock lock(mutex_);
  const auto within = namespaces_.find(ns);
  if (within == namespaces_.end()) return {};
  const auto entry = within->second.pods.find(pod);
  return entry == within->second.pods.end() ? model::LabelSet() : *entry->labels;
}

std::optional<model::WorkloadName> PodStore::controller_with(const std::string& ns,
                                                             const std::string& uid) const {
  const std::shared_lock lock(mutex_);
  const auto within = namespaces_.find(ns);
  if (within == namespaces_.end()) return std::nullopt;
  const auto owned = within->second.by_owner.find(uid);
  return owned == within->second.by_owner.end() ? std::nullopt
                                                : std::optional(owned->second.by.unpack());
}

std::vector<PodStore::Controller> PodStore::controllers_in(const std::string& ns) const {
  const std::shared_lock lock(mutex_);
  std::map<std::string_view, model::WorkloadName> names;
  if (const auto within = namespaces_.find(ns); within != namespaces_.end()) {
    for (const auto& [uid, owned] : within->second.by_owner) names.emplace(uid, owned.by.unpack());
  }
  for (const auto& [uid, gone] : gone_) {
    if (gone.ns == ns && gone.controller && uptime() - gone.at <= kRemembersFor)
      names.emplace(uid, *gone.controller);
  }
  std::vector<Controller> controllers;
  controllers.reserve(names.size());
  for (auto& [uid, name] : names) controllers.emplace_back(std::string(uid), std::move(name));
  return controllers;
}

bool PodStore::has_any_of(const std::string& ns, const std::string& owner_uid) const {
  {
    const std::shared_lock lock(mutex_);
    const auto within = namespaces_.find(ns);
    if (within != namespaces_.end() && within->second.by_owner.contains(owner_uid)) return true;
  }
  return !killed_and_gone(owner_uid).empty();
}

std::vector<PodStore::Pointer> PodStore::killed_and_gone(const std::string& owner_uid) const {
  const std::shared_lock lock(mutex_);
  std::vector<Pointer> pods;
  for (auto [at, end] = gone_.equal_range(owner_uid); at != end; ++at) {
    if (uptime() - at->second.at <= kRemembersFor) pods.push_back(at->second.pod);
  }
  return pods;
}

std::vector<PodStore::Pointer> PodStore::killed_and_gone(const std::string& ns,
                                                         const model::LabelSet& selector) const {
  const std::shared_lock lock(mutex_);
  std::vector<Pointer> pods;
  for (const auto& [uid, gone] : gone_) {
    if (gone.ns == ns && uptime() - gone.at <= kRemembersFor && gone.labels.has_all(selector))
      pods.push_back(gone.pod);
  }
  return pods;
}

Duration PodStore::last_new_pod_at(const std::string& owner_uid) const {
  const std::shared_lock lock(mutex_);
  const auto found = new_pod_at_.find(stable_hash(owner_uid));
  return found == new_pod_at_.end() ? Duration() : found->second;
}

std::vector<PodStore::Kill> PodStore::take_kills() const {
  const std::scoped_lock lock(mutex_);
  return std::exchange(kills_, {});
}

void PodStore::note_new_pod(const std::string& owner_uid) {
  const Duration now = uptime();
  if (new_pod_at_.size() >= sweep_at_) {
    std::erase_if(new_pod_at_,
                  [&](const auto& entry) { return now - entry.second > kRemembersFor; });
    sweep_at_ = 2 * new_pod_at_.size() + 64;
  }
  new_pod_at_[stable_hash(owner_uid)] = now;
}

void PodStore::note_gone(const std::string& ns, const Namespace& within, const Entry& entry,
                         Pod pod) {
  constexpr size_t kMostOfAnOwner = 3;
  if (!latest_kill(pod)) return;
  const Duration now = uptime();
  std::erase_if(gone_, [&](const auto& one) { return now - one.second.at > kRemembersFor; });
  const bool owned = !pod.owner_uid.empty();
  const std::string key = owned ? pod.owner_uid : ns;
  if (gone_.count(key) == kMostOfAnOwner) gone_.erase(gone_.lower_bound(key));
  gone_.emplace(key, Gone{ns, *entry.labels,
                          owned ? std::optional(within.by_owner.at(key).by.unpack()) : std::nullopt,
                          std::make_shared<const Pod>(std::move(pod)), now});
}

void PodStore::set_labels(Namespace& within, const Entry& entry,
                          std::optional<model::LabelSet> labels) {
  if (entry.labels != nullptr) {
    if (*entry.labels == labels) return;
    const auto old = within.label_sets.find(*std::exchange(entry.labels, nullptr));
    if (--old->second == 0) within.label_sets.erase(old);
  }
  if (!labels) return;
  // Copied, since a string that was built by appending has room to spare.
  auto& [shared, pods] = *within.label_sets.try_emplace(*labels).first;
  ++pods;
  entry.labels = &shared;
}

std::vector<PodStore::Pointer> PodStore::with_scheduling() const {
  const std::shared_lock lock(mutex_);
  return with_scheduling_ | std::views::values | std::ranges::to<std::vector>();
}

std::set<std::pair<std::string, std::string>> PodStore::boosted() const {
  const std::shared_lock lock(mutex_);
  return boosted_;
}

std::vector<std::string> PodStore::names_beginning(const std::string& ns, std::string_view prefix,
                                                   std::span<const Pointer> except) const {
  const std::shared_lock lock(mutex_);
  std::vector<std::string> names;
  const auto within = namespaces_.find(ns);
  if (within == namespaces_.end()) return names;
  const Entries& pods = within->second.pods;
  for (auto at = pods.lower_bound(prefix); at != pods.end() && at->name().starts_with(prefix);
       ++at) {
    if (!std::ranges::binary_search(except, at->name(), std::less(), &Pod::name))
      names.emplace_back(at->name());
  }
  return names;
}

std::vector<std::string> PodStore::namespaces() const {
  const std::shared_lock lock(mutex_);
  return namespaces_ | std::views::keys | std::ranges::to<std::vector>();
}

void PodStore::for_each_in(const std::string& ns,
                           const std::function<void(const Pod&)>& visit) const {
  const std::shared_lock lock(mutex_);
  const auto within = namespaces_.find(ns);
  if (within == namespaces_.end()) return;
  for (const Entry& entry : within->second.pods) visit(entry.unpack());
}

model::NamespaceUsage PodStore::namespace_usage(const std::string& ns) const {
  const std::shared_lock lock(mutex_);
  const auto within = namespaces_.find(ns);
  return within == namespaces_.end() ? model::NamespaceUsage() : within->second.namespace_usage;
}

PodStore::Load PodStore::load_on(const std::string& node, const std::string& without) const {
  const std::shared_lock lock(mutex_);
  const auto known = nodes_.find(node);
  if (known == nodes_.end()) return {};
  Load load{.all = known->second.held,
            .leaving = known->second.leaving,
            .evicted_at = known->second.evicted_at};
  const std::uint64_t gone = stable_hash(without);
  for (const auto& [owner, held] : known->second.daemons) {
    for (const model::Resource resource : model::kResources) {
      if (owner == gone) load.all[resource] -= held[resource];
      if (owner != gone) load.of_daemons[resource] += held[resource];
    }
  }
  return load;
}

const std::string* PodStore::count_on_node(const Pod& pod, std::int64_t sign) {
  auto& [name, node] = *nodes_.try_emplace(pod.node).first;
  Amounts held;
  for (const model::Resource resource : model::kResources) {
    held[resource] = held_by(pod, resource).request;
    node.held[resource] = model::add_wrapping(node.held[resource], sign * held[resource]);
    if (pod.deleting)
      node.leaving[resource] = model::add_wrapping(node.leaving[resource], sign * held[resource]);
  }
  if (pod.daemon) {
    const std::pair daemon(stable_hash(pod.owner_uid), held);
    if (sign > 0) node.daemons.push_back(daemon);
    if (sign < 0) node.daemons.erase(std::ranges::find(node.daemons, daemon));
  }
  if (pod.evicted)
    node.evicted_at = std::max(node.evicted_at, latest_kill(pod).value_or(pod.created_at));
  node.pods += sign;
  if (node.pods > 0) return &name;
  nodes_.erase(pod.node);
  return nullptr;
}

void PodStore::count(Namespace& within, const Entry& entry, const Pod& pod, std::int64_t sign) {
  within.namespace_usage.add(pod, sign);
  entry.node = pod.node.empty() ? nullptr : count_on_node(pod, sign);
  entry.owner_uid = nullptr;
  if (pod.owner_uid.empty()) return;
  auto& [owner_uid, owned] = *within.by_owner.try_emplace(pod.owner_uid).first;
  std::vector<const Entry*>& siblings = owned.pods;
  if (sign > 0) {
    siblings.push_back(&entry);
    entry.owner_uid = &owner_uid;
  }
  if (sign < 0) std::erase(siblings, &entry);
  if (siblings.empty()) within.by_owner.erase(pod.owner_uid);
}

void PodStore::put(json::View object) {
  Pod pod = decode_(object);
  std::pair key(object["metadata"]["namespace"].string(), pod.name);
  const Pointer old = find(key.first, pod.name);  // Only this thread writes.
  const bool is_new = !old || old->uid != pod.uid;
  if (!is_new) keep_recent_kills(*old, pod);
  for (model::Container& container : pod.containers) container.image = 0;
  Pod own = pod;
  own.node = own.owner_uid = "";
  own.uid = shortened(pod.uid);
  add_repeated_fields(own, -1);
  Packed packed(own);
  const auto controller = api::decode_reference(api::controller_of(object["metadata"]));
  model::LabelSet labels = api::decode_labels(object["metadata"]);

  const std::scoped_lock lock(mutex_);
  constexpr size_t kMostKills = 1000;
  if (synced() && kills_.size() < kMostKills && needs_an_answer(is_new ? nullptr : old.get(), pod))
    kills_.emplace_back(key.first, pod.name, controller, labels);
  if (is_new && synced()) note_new_pod(pod.owner_uid.empty() ? key.first : pod.owner_uid);
  Namespace& within = namespaces_[key.first];
  auto entry = within.pods.find(std::string_view(pod.name));
  if (is_new && old) note_gone(key.first, within, *entry, *old);
  if (!old) {
    entry = within.pods.emplace(std::move(packed)).first;
    count(within, *entry, pod, 1);
  } else if (entry->pod.bytes() != packed.bytes() || old->node != pod.node ||
             old->owner_uid != pod.owner_uid) {
    count(within, *entry, *old, -1);
    entry->pod = std::move(packed);
    count(within, *entry, pod, 1);
  }
  set_labels(within, *entry, std::move(labels));
  if (!pod.owner_uid.empty())
    within.by_owner.at(pod.owner_uid).by = Packed(controller.value_or(model::WorkloadName()));
  if (listed_) listed_->push_back(&*entry);
  boosted_.erase(key);
  if (!pod.finished && std::ranges::any_of(pod.containers, &model::Container::is_boosted))
    boosted_.insert(key);
  with_scheduling_.erase(key);
  if (pod.scheduling)
    with_scheduling_[std::move(key)] = std::make_shared<const Pod>(std::move(pod));
}

PodStore::Entries::iterator PodStore::remove(const std::string& ns, Namespace& within,
                                             const Entries::iterator& entry) {
  const Pod pod = entry->unpack();
  note_gone(ns, within, *entry, pod);
  set_labels(within, *entry, std::nullopt);
  count(within, *entry, pod, -1);
  with_scheduling_.erase({ns, pod.name});
  boosted_.erase({ns, pod.name});
  return within.pods.erase(entry);
}

void PodStore::erase(json::View object) {
  const std::scoped_lock lock(mutex_);
  const auto found = namespaces_.find(object["metadata"]["namespace"].string());
  if (found == namespaces_.end()) return;
  auto& [ns, within] = *found;
  if (const auto entry = within.pods.find(object["metadata"]["name"].text());
      entry != within.pods.end())
    remove(ns, within, entry);
  if (within.pods.empty()) namespaces_.erase(found);
}

void PodStore::begin_list() {
  const std::scoped_lock lock(mutex_);
  size_t pods = 0;
  for (const auto& [ns, within] : namespaces_) pods += within.pods.size();
  if (pods > 0) listed_.emplace().reserve(pods + pods / 8);
}

void PodStore::end_list() {
  const std::scoped_lock lock(mutex_);
  if (auto listed = std::exchange(listed_, std::nullopt)) {
    std::ranges::sort(*listed);
    for (auto& [ns, within] : namespaces_) {
      for (auto entry = within.pods.begin(); entry != within.pods.end();)
        entry = std::ranges::binary_search(*listed, &*entry) ? std::next(entry)
                                                             : remove(ns, within, entry);
    }
  }
  std::erase_if(namespaces_, [](const auto& entry) { return entry.second.pods.empty(); });
  mark_synced();
}

}  // namespace na::cluster
