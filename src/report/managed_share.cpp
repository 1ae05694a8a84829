#include "report/managed_share.h"

#include <fmt/format.h>

#include "report/table.h"

namespace na::report {
namespace {

Requested sum_of(Requested a, Requested b) { return {a.cpu + b.cpu, a.memory + b.memory}; }

model::PerResource<double> share_of(Requested part, Requested all) {
  const auto share = [&](model::Resource resource) {
    return all[resource] > 0
               ? static_cast<double>(part[resource]) / static_cast<double>(all[resource])
               : 0;
  };
  return {share(model::Resource::kCpu), share(model::Resource::kMemory)};
}

json::Value share_json(Requested part, Requested all) {
  const auto [cpu, memory] = share_of(part, all);
  return {{"cpu", cpu}, {"memory", memory}};
}

}  // namespace

std::string cores_cell(Requested requested) {
  return fmt::format("{:.2f}", static_cast<double>(requested.cpu) / 1e3);
}

std::string gib_cell(Requested requested) {
  return fmt::format("{:.2f}", static_cast<double>(requested.memory) / model::kGi);
}

json::Value requested_json(Requested requested) {
  return {{"cores", static_cast<double>(requested.cpu) / 1e3},
          {"gib", static_cast<double>(requested.memory) / model::kGi}};
}

void ManagedShare::leave_out(std::string_view reason, std::string_view explanation,
                             Requested requested) {
  if (requested == Requested()) return;
  Rest& entry = rest[std::string(reason)];
  entry = {sum_of(entry.requested, requested), std::string(explanation)};
}

ManagedShare& ManagedShare::operator+=(const ManagedShare& other) {
  managed = sum_of(managed, other.managed);
  with_limits_follow = sum_of(with_limits_follow, other.with_limits_follow);
  for (const auto& [reason, entry] : other.rest)
    leave_out(reason, entry.explanation, entry.requested);
  return *this;
}

Requested ManagedShare::total() const {
  Requested all = managed;
  for (const auto& [reason, entry] : rest) all = sum_of(all, entry.requested);
  return all;
}

std::string ManagedShare::summary() const {
  const Requested all = total();
  const auto now = share_of(managed, all);
  std::string text = fmt::format(
      "It would manage {:.1f}% of the {} cores and {:.1f}% of the {} GiB that running pods request",
      100 * now.cpu, cores_cell(all), 100 * now.memory, gib_cell(all));
  if (with_limits_follow == Requested()) return text;
  const auto then = share_of(sum_of(managed, with_limits_follow), all);
  return fmt::format(
      "{}. With --limits Follow, which lets Guaranteed pods shrink, that is {:.1f}% and {:.1f}%",
      text, 100 * then.cpu, 100 * then.memory);
}

std::string ManagedShare::rest_table() const {
  Rows rows{{"REASON", "CORES", "GiB", ""}};
  for (const auto& [reason, entry] : rest)
    rows.push_back(
        {reason, cores_cell(entry.requested), gib_cell(entry.requested), entry.explanation});
  return rest.empty() ? "" : "\nNot managed:\n" + aligned(rows);
}

json::Value ManagedShare::to_json() const {
  const Requested all = total();
  json::Value out{{"summary", summary()},
                  {"requested", requested_json(all)},
                  {"share", share_json(managed, all)},
                  {"rest", json::Value::array()}};
  if (with_limits_follow != Requested()) {
    out["suggested"] = {{"flags", {"--limits=Follow"}},
                        {"share", share_json(sum_of(managed, with_limits_follow), all)}};
  }
  for (const auto& [reason, entry] : rest) {
    out["rest"]
        .emplace_back(json::Value{{"reason", reason}, {"message", entry.explanation}})
        .update(requested_json(entry.requested));
  }
  return out;
}

}  // namespace na::report
