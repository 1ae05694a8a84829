#include "gpu/queues.h"

#include <algorithm>

#include "base/text.h"

namespace na::gpu {

using model::QueueAmounts;

QueueAmounts sum_of(const QueueAmounts& a, const QueueAmounts& b) {
  QueueAmounts sum{};
  for (size_t i = 0; i < sum.size(); ++i) sum[i] = std::min(a[i] + b[i], model::kUnlimited);
  return sum;
}

std::string_view QueueLedger::Balance::exceeded_by(const QueueAmounts& more) const {
  static constexpr std::array<std::string_view, 3> kNames{"GPU", "CPU", "memory"};
  const QueueAmounts added = sum_of(admitted, more);
  for (size_t i = 0; i < more.size(); ++i) {
    // The status lags behind a binding, but it alone has the pods that share no GPU.
    const model::Amount in_use = std::max(cap->allocated[i], bound[i]);
    if (more[i] > 0 && std::min(in_use + added[i], model::kUnlimited) > cap->most[i])
      return kNames[i];
  }
  return {};
}

QueueLedger::QueueLedger(std::span<const model::KaiQueue> queues) {
  for (const model::KaiQueue& queue : queues)
    accounts_[queue.name] = {&queue, {&queue.limit}, {&queue.quota}};
  for (const model::KaiQueue& queue : queues) {
    if (const auto parent = accounts_.find(queue.parent); parent != accounts_.end())
      parent->second.has_children = true;
  }
}

Result<std::vector<QueueLedger::Account*>> QueueLedger::lineage_of(const std::string& queue) {
  std::vector<Account*> lineage;
  for (const std::string* name = &queue; !name->empty(); name = &lineage.back()->queue->parent) {
    const auto found = accounts_.find(*name);
    if (found == accounts_.end()) return fail("queue {} does not exist", excerpt(*name));
    if (std::ranges::contains(lineage, &found->second))
      return fail("queue {} is its own ancestor", excerpt(*name));
    lineage.push_back(&found->second);
  }
  return lineage;
}

void QueueLedger::count_bound(const std::string& queue, const QueueAmounts& amounts,
                              bool preemptible) {
  const auto lineage = lineage_of(queue);
  if (!lineage) return;
  for (Account* account : *lineage) {
    account->limit.bound = sum_of(account->limit.bound, amounts);
    if (!preemptible) account->quota.bound = sum_of(account->quota.bound, amounts);
  }
}

Result<> QueueLedger::admit(const std::string& queue, const QueueAmounts& amounts,
                            bool preemptible) {
  const std::vector<Account*> lineage = NA_TRY(lineage_of(queue));
  if (!lineage.empty() && lineage.front()->has_children)
    return fail("queue {} has child queues, and only a leaf queue runs pods", excerpt(queue));
  for (const Account* account : lineage) {
    const std::string& name = account->queue->name;
    if (const std::string_view over = account->limit.exceeded_by(amounts); !over.empty())
      return fail("queue {} would exceed its {} limit", excerpt(name), over);
    if (preemptible) continue;
    if (const std::string_view over = account->quota.exceeded_by(amounts); !over.empty()) {
      return fail("queue {} would exceed its {} quota, which binds non-preemptible pods",
                  excerpt(name), over);
    }
  }
  for (Account* account : lineage) {
    account->limit.admitted = sum_of(account->limit.admitted, amounts);
    if (!preemptible) account->quota.admitted = sum_of(account->quota.admitted, amounts);
  }
  return {};
}

}  // namespace na::gpu
