#include "model/kinds.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace na::model {
namespace {

constexpr KindTraits kNoTraits;

constexpr auto kDatabaseGroups =
    std::to_array<std::string_view>({"acid.zalan.do",
                                     "cassandra.datastax.com",
                                     "clickhouse.altinity.com",
                                     "core.strimzi.io",
                                     "crdb.cockroachlabs.com",
                                     "elasticsearch.k8s.elastic.co",
                                     "k8s.mariadb.com",
                                     "kafka.strimzi.io",
                                     "kubedb.com",
                                     "mongodbcommunity.mongodb.com",
                                     "mysql.oracle.com",
                                     "opensearch.opster.io",
                                     "pgv2.percona.com",
                                     "pingcap.com",
                                     "postgres-operator.crunchydata.com",
                                     "postgresql.cnpg.io",
                                     "psmdb.percona.com",
                                     "pxc.percona.com",
                                     "rabbitmq.com",
                                     "scylla.scylladb.com"});

std::uint8_t index_of(const KindTraits* traits) {
  return static_cast<std::uint8_t>(std::ranges::find(kKnownKinds, traits) - kKnownKinds.begin());
}

}  // namespace

const KindTraits* find_kind(std::string_view name) {
  const auto* found = std::ranges::find(kKnownKinds, name, &KindTraits::name);
  return found == kKnownKinds.end() ? nullptr : *found;
}

WorkloadKind::WorkloadKind(const KindTraits& known) : index_(index_of(&known)) {}

WorkloadKind::WorkloadKind(std::string_view group, std::string_view name) {
  const KindTraits* known = find_kind(name);
  index_ = index_of(known != nullptr && known->group == group ? known : nullptr);
  if (!is_known()) other_ = fmt::format("{}.{}", name, group);
}

const KindTraits& WorkloadKind::traits() const {
  if (is_known()) return *kKnownKinds.at(index_);
  return name() == kArgoRollout.name && group() == kArgoRollout.group ? kArgoRollout : kNoTraits;
}

std::string_view WorkloadKind::name() const {
  return is_known() ? traits().name : std::string_view(other_).substr(0, other_.find('.'));
}

std::string_view WorkloadKind::group() const {
  return is_known() ? traits().group : std::string_view(other_).substr(other_.find('.') + 1);
}

bool WorkloadKind::is_database() const {
  return !is_known() && std::ranges::contains(kDatabaseGroups, group());
}

bool is_same_kind(const WorkloadKind& a, const WorkloadKind& b) {
  return a == b ||
         (!a.is_known() && lower_case(a.qualified_name()) == lower_case(b.qualified_name()));
}

}  // namespace na::model
