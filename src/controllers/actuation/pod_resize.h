#pragma once

#include <stop_token>

#include "controllers/context.h"
#include "sizing/pod_plan.h"

namespace na::controllers {

/// The calls that resize one pod.
class PodResize {
 public:
  PodResize(Context& context, const model::Target& target, sizing::PodPlan& plan,
            model::ResizeSupport support, Instant now, const std::stop_token& stop)
      : context_(context),
        target_(target),
        plan_(plan),
        support_(support),
        now_(now),
        stop_(stop) {}

  /// Afterwards the plan has only the changes that were made, and a `refusal` on those that were
  /// refused. An error is a race, or a failure that may pass.
  Result<> run();
  /// The pod's resourceVersion, after our writes.
  const std::string& version() const { return pod_.version; }

 private:
  Result<> record_originals();
  Result<> patch(const sizing::PodPlan& plan, bool dry_run);
  Result<> drop_refused_changes(const Error& refusal);
  /// For the refusal that the server gave last.
  sizing::Refusal refusal_of(const sizing::ResourcePlan& item, const std::string& message,
                             bool about_size) const;
  void refuse(sizing::ResourcePlan& item, const std::string& message, bool about_size) const;

  Context& context_;
  const model::Target& target_;
  sizing::PodPlan& plan_;
  model::ResizeSupport support_;
  Instant now_;
  const std::stop_token& stop_;
  model::Pod pod_ = *plan_.pod;      ///< At the version that our own writes have left.
  std::vector<std::string> causes_;  ///< Of the latest refusal of a resize.
};

}  // namespace na::controllers
