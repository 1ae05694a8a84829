#include "kube/leader_elector.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "json/value.h"

namespace na::kube {
namespace {

constexpr Kind kLeases{"/apis/coordination.k8s.io/v1", "leases"};
constexpr int kAttemptsPerLease = 7;

json::Value claim(json::View lease, const LeaderElector::Options& options, Instant now) {
  json::Value spec{
      {"holderIdentity", options.identity},
      {"leaseDurationSeconds", std::chrono::ceil<std::chrono::seconds>(options.lease).count()},
      {"renewTime", format_rfc3339_micro(now)}};
  const json::View before = lease["spec"];
  const bool renewing = before["holderIdentity"].text() == options.identity;
  spec["acquireTime"] = renewing ? before["acquireTime"].string() : format_rfc3339_micro(now);
  spec["leaseTransitions"] =
      before["leaseTransitions"].integer().value_or(0) + (lease && !renewing ? 1 : 0);
  return spec;
}

/// It keeps what others have set, such as labels. The version in it makes the write fail if anyone
/// else wrote first.
std::string lease_body(const std::string& name, json::View before, const json::Value& spec) {
  json::Value lease = before ? json::Value::parse(before.dump()) : json::Value();
  lease["metadata"]["name"] = name;
  lease["spec"].update(spec);
  return json::dump(lease);
}

/// Whether its holder's clock, even if it is a minute behind ours, says that it has run out.
bool ran_out_long_ago(json::View lease) {
  const auto renewed = parse_rfc3339(lease["spec"]["renewTime"].text());
  const std::chrono::seconds duration(lease["spec"]["leaseDurationSeconds"].integer().value_or(0));
  return renewed && *renewed + duration + 1min < wall_clock();
}

}  // namespace

LeaderElector::LeaderElector(const Config& config, Options options)
    : options_(std::move(options)),
      client_(config, {}),
      thread_([this](const std::stop_token& stop) { campaign(stop); }) {}

Call LeaderElector::call(std::string method) const {
  std::string path =
      method == "POST" ? kLeases.in(options_.ns) : kLeases.named(options_.ns, options_.name);
  return {.method = std::move(method), .path = std::move(path), .timeout = options_.lease / 3};
}

void LeaderElector::campaign(const std::stop_token& stop) {
  bool led = false;
  std::vector<Rival> rivals;
  rivals.reserve(options_.yields_to.size());
  for (const LeaseName& lease : options_.yields_to) rivals.push_back({lease});
  do {
    for (Rival& rival : rivals) look_at(rival, stop);
    const bool yields = std::ranges::any_of(rivals, &Rival::held);
    if (yields) {
      leading_until_ = 0s;
      term_ = 0;
    }
    const Result<> outcome = yields ? Result<>() : acquire_or_renew(stop);
    if (!outcome && outcome.error().status != kConflict && !stop.stop_requested()) {
      log::warn("cannot update the lease", {{"error", outcome.error().message}});
    }
    if (led != leading()) {
      led = !led;
      log::info(led ? "became the leader" : "no longer the leader",
                {{"identity", options_.identity}});
    }
  } while (sleep_for(options_.lease / kAttemptsPerLease, stop));

  if (const Result<> released = led ? release() : Result<>(); !released) {
    log::warn("cannot release the lease", {{"error", released.error().message}});
  }
}

bool LeaderElector::Observation::held_by_another(json::View lease, std::string_view identity) {
  if (const auto latest = lease["metadata"]["resourceVersion"].text(); latest != version) {
    version = latest;
    at = uptime();
  }
  const std::string_view holder = lease["spec"]["holderIdentity"].text();
  const std::chrono::seconds duration(lease["spec"]["leaseDurationSeconds"].integer().value_or(0));
  return !holder.empty() && holder != identity && uptime() < at + duration;
}

/// One that cannot be read stays as it was last seen.
void LeaderElector::look_at(Rival& rival, const std::stop_token& stop) {
  const auto& [ns, name] = rival.lease;
  const auto found =
      client_.send({.path = kLeases.named(ns, name), .timeout = options_.lease / 5}, stop);
  if (!found && found.error().status != kNotFound) return;
  const json::View lease = found ? found->root() : json::View();
  // An uninstalled program leaves its Lease behind, which must not delay each of our starts.
  if (rival.seen.version.empty() && ran_out_long_ago(lease))
    rival.seen = {lease["metadata"]["resourceVersion"].string(), uptime() - kDay};
  const bool held = rival.seen.held_by_another(lease, options_.identity);
  if (held == std::exchange(rival.held, held)) return;
  if (held) {
    log::warn("standing by, as another operator holds its lease; uninstall one of the two",
              {{"lease", ns + '/' + name}});
  } else {
    log::info("the other operator has stopped", {{"lease", ns + '/' + name}});
  }
}

Result<> LeaderElector::acquire_or_renew(const std::stop_token& stop) {
  const Duration started = uptime();
  const auto found = client_.send(call("GET"), stop);
  if (!found && found.error().status != kNotFound) return std::unexpected(found.error());
  const json::View lease = found ? found->root() : json::View();
  if (lease["spec"]["holderIdentity"].text() != options_.identity) {
    leading_until_ = 0s;
    term_ = 0;
  }
  if (seen_.held_by_another(lease, options_.identity)) return {};
  Call write = call(found ? "PUT" : "POST");
  write.body = lease_body(options_.name, lease, claim(lease, options_, wall_clock()));
  NA_TRY(client_.send(write, stop));
  if (term_ == 0) term_ = ++terms_;
  leading_until_ = started + options_.lease * 2 / 3;
  return {};
}

Result<> LeaderElector::release() {
  leading_until_ = 0s;
  const json::Document lease = NA_TRY(client_.send(call("GET")));
  if (lease["spec"]["holderIdentity"].text() != options_.identity) return {};
  json::Value spec = claim(lease.root(), options_, wall_clock());
  spec["holderIdentity"] = "";
  Call write = call("PUT");
  write.body = lease_body(options_.name, lease.root(), spec);
  NA_TRY(client_.send(write));
  return {};
}

}  // namespace na::kube
