#pragma once

#include <functional>
#include <optional>

#include "model/settings.h"
#include "model/workload.h"
#include "sizing/decide.h"
#include "sizing/event_history.h"

namespace na::sizing {

/// Nothing, while there are too few samples or the latest is stale.
using UsageEstimates = std::function<std::optional<estimate::UsageEstimate>(
    const model::Pod&, const model::Container&, model::Resource)>;

/// All that one plan is made from.
struct Facts {
  const model::Target& target;
  const UsageEstimates& estimates;
  const model::Settings& settings;
  model::ResizeSupport support;
  Instant now;
  const EventHistory& events;

  /// Nothing if there is neither a sample nor an event to decide on.
  std::optional<SizeInput> size_input_of(const model::Pod& pod, const model::Container& container,
                                         model::Resource resource) const;

  /// Null if there have been none.
  const OomKills* kills_of(const model::Pod& pod, const model::Container& container,
                           model::Resource resource) const;
  std::optional<Instant> edited_at(const model::Container& container,
                                   model::Resource resource) const;
  bool overdue(std::optional<Instant> since) const {
    return since && now - *since >= settings.resize_timeout;
  }

 private:
  std::optional<estimate::UsageEstimate> estimate_of(const model::Pod& pod,
                                                     const model::Container& container,
                                                     model::Resource resource,
                                                     std::optional<model::Size> original) const;
  std::optional<ManualRaise> raise_in_template(const model::Container& container,
                                               model::Resource resource) const;
  std::optional<ManualRaise> raise_on_pod(const model::Pod& pod, const model::Container& container,
                                          model::Resource resource) const;
};

}  // namespace na::sizing
