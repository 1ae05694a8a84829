#include "cli/admin.h"

#include "admin/cleanup.h"
#include "admin/doctor.h"
#include "admin/explain.h"
#include "admin/min_replicas.h"
#include "admin/pauses.h"
#include "admin/undo.h"
#include "api/core/admission.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/progress.h"
#include "cluster/api_discovery.h"
#include "scan/inventory.h"

namespace na::cli {
namespace {

using report::Format;
using Outcome = admin::Check::Outcome;

/// The workload that was named, with a custom kind spelled as its owner references have it.
Result<model::WorkloadName> workload_of(const AdminOptions& options, kube::Client& client) {
  const auto& [kind, name] = *options.workload;
  if (kind.is_known()) return *options.workload;
  return model::WorkloadName{NA_TRY(cluster::discover_kind(client, kind)).kind, name};
}

/// Without a workload or a namespace it is the whole cluster, whatever the context says.
Result<api::PauseSpec> scope_of(const AdminOptions& options, Connection& connection) {
  NA_TRY(scan::read_resize_support(connection.client));
  if (!options.workload) return api::PauseSpec{options.ns, "", options.reason};
  // A pause must be able to outlive its workload's CRD.
  const model::WorkloadName workload =
      workload_of(options, connection.client).value_or(*options.workload);
  return api::PauseSpec{connection.namespace_or_default(options.ns), format(workload),
                        options.reason};
}

/// A slip of the hand must not pass for a pause.
Result<> check_exists(const AdminOptions& options, const api::PauseSpec& scope,
                      kube::Client& client) {
  if (scope.ns.empty()) return {};
  std::string path = "/api/v1/namespaces/" + scope.ns;
  if (const auto& workload = options.workload; workload && !workload->kind.is_known()) {
    path = NA_TRY(cluster::discover_kind(client, workload->kind))
               .resource.kind()
               .named(scope.ns, workload->name);
  } else if (workload && workload->kind != model::kSelector) {
    path = cluster::api_kind(workload->kind).named(scope.ns, workload->name);
  }
  const auto found = client.get(path);
  const auto owner = found ? api::owner_of(found->root()) : std::nullopt;
  if (owner) {
    return fail("{} is sized as part of {}, so nothing was done; name the workload itself",
                scope.scope(), format(*owner));
  }
  if (found || found.error().status != kube::kNotFound) return {};
  return fail("there is no {}, so nothing was done; check the name and -n", scope.scope());
}

Result<> pause_and_say(const api::PauseSpec& scope, kube::Client& client) {
  const bool acknowledged = NA_TRY(within("cannot pause", admin::pause(client, scope)));
  // A bare `resume` would end other people's pauses too.
  const std::string arguments = (scope.workload.empty() ? "" : ' ' + scope.workload) +
                                (scope.ns.empty() ? "" : " -n " + scope.ns);
  const char* const stopped =
      scope.cuts_only ? "The operator has stopped cutting." : "The operator has stopped.";
  fmt::println(stderr, "Paused {}{}{}; `neural-autoscaler resume{}` ends that. {}",
               scope.cuts_only ? "cuts in " : "", scope.scope(),
               scope.until ? " until " + format_rfc3339(*scope.until) : "", arguments,
               acknowledged ? stopped : "No operator has answered; one that starts will obey it.");
  return {};
}

Result<> restore_minimums_and_say(const api::PauseSpec& scope, kube::Client& client,
                                  bool dry_run = false) {
  for (const std::string& line : NA_TRY(admin::restore_minimums(client, scope, dry_run)))
    fmt::println(stderr, "{}.", line);
  return {};
}

std::string checks_text(const admin::Checks& checks, Format format) {
  constexpr std::array<const char*, 4> kWords{"ok", "skipped", "warning", "FAILED"};
  report::Rows rows{{"result", "check", "finding"}};
  if (format != Format::kTable) rows.front().emplace_back("fix");
  for (const auto& [name, outcome, finding, fix] : checks) {
    const std::string word = kWords.at(static_cast<size_t>(outcome));
    if (format != Format::kTable) {
      rows.push_back({lower_case(word), name, finding, fix});
      continue;
    }
    rows.push_back({word, name, finding});
    if (!fix.empty()) rows.push_back({"", "", "Fix: " + fix});
  }
  return render(rows, format);
}

std::string undone_text(const std::vector<admin::Undone>& undone, Format format) {
  report::Rows rows{{"namespace", "pod", "container", "resource", "request", "limit", "obstacle"}};
  for (const auto& [ns, pod, change] : undone) {
    const auto moved = [&](model::Amount model::Size::* part) {
      const std::string from = model::format(change.resource, change.from.*part);
      if (change.to.*part == change.from.*part) return change.from.*part == 0 ? "" : from;
      return fmt::format("{} -> {}", from, model::format(change.resource, change.to.*part));
    };
    rows.push_back({ns, pod, change.container,
                    std::string(change.container.empty() ? "" : name_of(change.resource)),
                    moved(&model::Size::request), moved(&model::Size::limit), change.shortfall});
  }
  return undone.empty() && format == Format::kTable ? "" : render(rows, format);
}

}  // namespace

Result<> run_explain(const AdminOptions& options) {
  const auto connection = NA_TRY(connect(options.cluster));
  const model::WorkloadName workload = NA_TRY(workload_of(options, connection->client));
  const report::Fleet fleet = NA_TRY(
      admin::explain(connection->client, {connection->namespace_or_default(options.ns), workload,
                                          options.prometheus, options.format == Format::kHtml}));
  const bool as_rows = options.format == Format::kTable || options.format == Format::kCsv;
  fmt::print("{}", as_rows ? admin::render_chains(fleet, options.format)
                           : render_fleet(fleet, options.format));
  return {};
}

Result<> run_doctor(const AdminOptions& options) {
  const auto connection = NA_TRY(connect(options.cluster));
  const model::ResizeSupport support = NA_TRY(scan::read_resize_support(connection->client));
  admin::Checks checks = admin::check_cluster(connection->client, support, options.ns);
  checks.append_range(admin::check_nodes(connection->client, options.ns));
  checks.append_range(admin::check_prometheus(connection->client, options.prometheus));
  fmt::print("{}", checks_text(checks, options.format));
  const auto failed = std::ranges::count(checks, Outcome::kFailed, &admin::Check::outcome);
  if (failed > 0) return fail("{} failed; each has its fix beside it", counted(failed, "check"));
  return {};
}

Result<> run_pause(const AdminOptions& options) {
  const auto connection = NA_TRY(connect(options.cluster));
  api::PauseSpec scope = NA_TRY(scope_of(options, *connection));
  if (options.pause_for) scope.until = align_down(wall_clock() + *options.pause_for, 1s);
  scope.cuts_only = options.cuts_only;
  NA_TRY(check_exists(options, scope, connection->client));
  NA_TRY(pause_and_say(scope, connection->client));
  if (scope.cuts_only) return {};
  // An operator that runs has done this already.
  if (const Result<> restored = restore_minimums_and_say(scope, connection->client); !restored)
    print_problem("warning", restored.error().message);
  return {};
}

Result<> run_resume(const AdminOptions& options) {
  const auto connection = NA_TRY(connect(options.cluster));
  const api::PauseSpec scope = NA_TRY(scope_of(options, *connection));
  const auto ended = NA_TRY(within("cannot resume", admin::resume(connection->client, scope)));
  for (const api::Pause& pause : ended) fmt::println(stderr, "Resumed {}.", pause.spec.scope());
  const auto lineage =
      options.workload ? std::vector{*options.workload} : std::vector<model::WorkloadName>();
  for (const api::Pause& pause : NA_TRY(admin::list_pauses(connection->client, scope.ns))) {
    if (!pause.spec.covers(scope.ns, lineage)) continue;
    return fail("it is still paused with {}; resume that as a whole", pause.spec.scope());
  }
  if (ended.empty()) fmt::println(stderr, "Nothing was paused in {}.", scope.scope());
  return {};
}

Result<> run_undo(const AdminOptions& options) {
  const auto connection = NA_TRY(connect(options.cluster));
  api::PauseSpec scope = NA_TRY(scope_of(options, *connection));
  if (scope.reason.empty()) scope.reason = "undo";
  NA_TRY(check_exists(options, scope, connection->client));
  // With the CRDs deleted too, no operator has anything to act on.
  const auto installed = connection->client.get(std::string(cluster::kPauses.group_path));
  if (!options.dry_run && (installed || installed.error().status != kube::kNotFound))
    NA_TRY(pause_and_say(scope, connection->client));
  const Result<> minimums = restore_minimums_and_say(scope, connection->client, options.dry_run);

  std::optional<Progress> progress(std::in_place,
                                   options.dry_run ? "Checking pods" : "Restoring pods");
  const auto undone =
      NA_TRY(admin::undo(connection->client, {scope, options.never_lower, options.dry_run},
                         std::bind_front(&Progress::show, &*progress)));
  progress.reset();
  fmt::print("{}", undone_text(undone, options.format));

  std::set<std::pair<std::string, std::string>> changed;
  std::set<std::pair<std::string, std::string>> left;
  for (const auto& [ns, pod, change] : undone) {
    if (change.to != change.from) changed.emplace(ns, pod);
    if (!change.shortfall.empty()) left.emplace(ns, pod);
  }
  fmt::println(stderr, "{} {}.",
               options.dry_run ? "This was a dry run. It would resize" : "Resized",
               counted(changed.size(), "pod"));
  NA_TRY(minimums);
  if (left.empty() || options.dry_run) return {};
  return fail(
      "{} could not go all the way back in place; `kubectl rollout restart` gives new pods their "
      "template's sizes",
      counted(left.size(), "pod"));
}

Result<> run_cleanup(const AdminOptions& options) {
  const auto connection = NA_TRY(connect(options.cluster));
  NA_TRY(scan::read_resize_support(connection->client));
  const Result<> minimums = restore_minimums_and_say({}, connection->client);
  const admin::Cleaned cleaned =
      NA_TRY(admin::clean_up(connection->client, options.ns,
                             options.placeholder_ns.empty() ? options.ns : options.placeholder_ns));
  fmt::println(stderr, "Removed the webhook, {} and {}.", counted(cleaned.gates, "gate"),
               counted(cleaned.placeholders, "placeholder"));
  // `patchMinReplicas` was turned off during a raise. That must not block an uninstall.
  if (minimums || minimums.error().status != kube::kForbidden) return minimums;
  print_problem("warning",
                minimums.error().message + "; `neural-autoscaler undo` does that with your rights");
  return {};
}

}  // namespace na::cli
