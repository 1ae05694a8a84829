#include "api/core/admission.h"

#include "api/core/containers.h"
#include "api/core/objects.h"
#include "api/core/runtime.h"
#include "base/text.h"
#include "controllers/webhook/creation_attempts.h"
#include "controllers/webhook/registration.h"
#include "http/certificate.h"
#include "support/results.h"

namespace na::test {
namespace {

using model::kGi;
using model::kMi;

model::Runtime with_variable(std::string_view name, std::string_view value) {
  return api::decode_runtime(
      yaml(fmt::format("env: [{{name: {}, value: '{}'}}]", name, value)).root());
}

TEST(Runtime, ReadsOnlyWhatGoWouldAccept) {
  EXPECT_EQ(with_variable("GOMAXPROCS", "8").go.cpu, 8);
  EXPECT_EQ(with_variable("GOMEMLIMIT", "3GiB").go.memory, 3 * kGi);
  EXPECT_EQ(with_variable("GOMEMLIMIT", "1000").go.memory, 1000);
  for (const char* text : {"", "off", "1.5", "-1", "$(X)", "512Mi", "100MB", "2 ", "9999999999TiB",
                           "99999999999999999999"}) {
    EXPECT_EQ(with_variable("GOMAXPROCS", text), model::Runtime{}) << text;
    EXPECT_EQ(with_variable("GOMEMLIMIT", text), model::Runtime{}) << text;
  }
}

TEST(Runtime, FindsAJvmHeapWhereverItIsWritten) {
  EXPECT_EQ(with_variable("KAFKA_HEAP_OPTS", "-Xms1G -Xmx1536M").java_heap, 1536 * kMi);
  EXPECT_EQ(with_variable("JAVA_OPTS", "-XX:MaxHeapSize=2147483648 -server").java_heap, 2 * kGi);
  EXPECT_EQ(with_variable("JAVA_OPTS", "-Xmx$(HEAP) -XX:MaxRAMPercentage=62.5").heap_percent, 62.5);
  EXPECT_EQ(api::decode_runtime(yaml("command: [sh, -c, 'exec java -Xmx3g -jar a.jar']").root())
                .java_heap,
            3 * kGi);
}

TEST(Runtime, FindsWhatOtherRuntimesAndVolumesArePromised) {
  EXPECT_EQ(with_variable("NODE_OPTIONS", "--max-old-space-size=3072").reserved, 3 * kGi);
  EXPECT_EQ(with_variable("DOTNET_GCHeapHardLimit", "0xC0000000").reserved, 3 * kGi);
  EXPECT_EQ(with_variable("DOTNET_GCHeapHardLimitPercent", "4B").heap_percent, 75);
  EXPECT_EQ(with_variable("MAX_HEAP_SIZE", "3G").reserved, 3 * kGi);
  EXPECT_EQ(with_variable("SOLR_HEAP", "3g").reserved, 3 * kGi);
  EXPECT_EQ(with_variable("JAVA_OPTS", "-XX:MaxHeapSize=3221225472").reserved, 0);
  EXPECT_EQ(with_variable("JAVA_OPTS", "-Xms2g -XX:MaxDirectMemorySize=1g"),
            (model::Runtime{.java_heap = 2 * kGi, .reserved = kGi, .jvm = true}));
  const json::Document pod = yaml(R"(
volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}]
containers:
  - {name: a, args: [node, --max_old_space_size, "512"], volumeMounts: [{name: shm}]}
  - {name: b, args: [redis-server, --maxmemory, 2gb, --maxmemory-policy, noeviction]}
  - {name: c, args: [java, '-Xmx$(SIZE)'], env: [{name: SIZE, value: 3g}]})");
  const std::vector<model::Container> containers = api::decode_containers(pod.root());
  EXPECT_EQ(containers.at(0).runtime, (model::Runtime{.reserved = 1536 * kMi}));
  EXPECT_EQ(containers.at(1).runtime, (model::Runtime{.reserved = 2 * kGi}));
  EXPECT_EQ(containers.at(2).runtime, (model::Runtime{.java_heap = 3 * kGi, .jvm = true}));
}

TEST(Runtime, SaysWhenAHeapCannotBeRead) {
  const auto unknown = [](std::string_view container) {
    return api::decode_runtime(yaml(container).root()).heap_unknown;
  };
  EXPECT_TRUE(unknown("envFrom: [{configMapRef: {name: a}}]"));
  EXPECT_TRUE(unknown("env: [{name: JAVA_OPTS, valueFrom: {configMapKeyRef: {name: a, key: b}}}]"));
  EXPECT_TRUE(unknown("env: [{name: GOMEMLIMIT, valueFrom: {secretKeyRef: {name: a, key: b}}}]"));
  EXPECT_TRUE(
      unknown("{args: [run, $(X)], env: [{name: X, valueFrom: {configMapKeyRef: {name: a}}}]}"));
  EXPECT_TRUE(unknown("args: [java, '-Xmx${SET_IN_THE_IMAGE}']"));
  EXPECT_TRUE(unknown("args: [java, '@/etc/app/jvm.options']"));
  EXPECT_TRUE(unknown(
      "env: [{name: X, valueFrom: {configMapKeyRef: {name: a}}}, {name: JAVA_OPTS, value: $(X)}]"));
  EXPECT_FALSE(unknown("env: [{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: a, key: b}}}]"));
}

TEST(Runtime, KnowsAJvmEvenWithoutAHeapOption) {
  const auto runtime = [](std::string_view container) {
    return api::decode_runtime(yaml(container).root());
  };
  EXPECT_EQ(runtime("command: [/opt/jdk/bin/java, -jar, a.jar]"),
            (model::Runtime{.heap_unknown = true, .jvm = true}));
  EXPECT_EQ(runtime("env: [{name: JAVA_TOOL_OPTIONS, value: -Xmx1g}]"),
            (model::Runtime{.java_heap = kGi, .jvm = true}));
  EXPECT_FALSE(runtime("command: [node, javascript.js]").jvm);
}

TEST(CreationAttempts, SizesAreLeftOutOnlyWhileThatIsWhatBringsPods) {
  controllers::CreationAttempts attempts;
  EXPECT_TRUE(attempts.may_size("a", 0s, 100s));
  EXPECT_TRUE(attempts.may_size("a", 101s, 200s)) << "its pod came";
  EXPECT_TRUE(attempts.may_size("a", 101s, 203s));
  EXPECT_FALSE(attempts.may_size("a", 101s, 205s));
  EXPECT_TRUE(attempts.may_size("other", 0s, 205s));
  EXPECT_TRUE(attempts.may_size("a", 101s, 210s)) << "an unsized pod did not come either";
  EXPECT_FALSE(attempts.may_size("a", 101s, 220s));
  EXPECT_FALSE(attempts.may_size("a", 221s, 230s)) << "now one did";
  EXPECT_TRUE(attempts.may_size("a", 231s, 300s));
}

TEST(BirthPatch, KeepsOtherResourcesAndAnnotationsAndChangesTheVariableThatCounts) {
  const json::Document pod = yaml(R"(
metadata: {annotations: {a/b: c}}
spec:
  containers: [{name: same}]
  initContainers:
    - name: proxy
      restartPolicy: Always
      env: [{name: GOMAXPROCS, value: "9"}, {name: GOMAXPROCS, value: "1"}]
      resources: {requests: {cpu: "1", nvidia.com/gpu: "1"}})");
  std::vector<model::Container> wanted = api::decode_containers(pod["spec"]);
  EXPECT_EQ(api::new_pod_patch(pod.root(), wanted), "");
  wanted[1].spec.cpu.request = 1500;
  wanted[1].runtime.go.cpu = 2;
  EXPECT_EQ(api::new_pod_patch(pod.root(), wanted), yaml(R"(
- {op: add, path: /spec/initContainers/0/env/1/value, value: "2"}
- {op: add, path: /spec/initContainers/0/resources, value: {requests: {cpu: 1500m, nvidia.com/gpu: "1"}}}
- op: add
  path: /metadata/annotations
  value:
    a/b: c
    autoscaling.plural.sh/original-resources: '{"proxy":{"requests":{"cpu":"1"},"env":{"GOMAXPROCS":"1"}}}'
    autoscaling.plural.sh/sized-at-creation: >-
      Neural Autoscaler changed container proxy's cpu request from 1 to 1500m, to suit what this
      workload's pods have needed.
)")
                                                        .root()
                                                        .dump());
}

TEST(Quota, CountsOnlyThePodsInItsScope) {
  const auto quota = [](std::string_view spec) {
    return api::decode_quota(yaml(fmt::format("spec: {{{}}}", spec)).root());
  };
  const auto high = quota(
      "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: "
      "[high]}]}");
  EXPECT_TRUE(high.counts("high"));
  EXPECT_FALSE(high.counts(""));
  EXPECT_FALSE(
      quota("scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}")
          .counts(""));
  EXPECT_FALSE(quota("scopes: [Terminating]").counts(""));
  EXPECT_EQ(quota("hard: {cpu: 2, requests.cpu: 3, limits.cpu: 4}").free.cpu,
            (model::Size{2000, 4000}));
}

TEST(Certificate, ABundleLosesWhatHasExpiredOrIsUnreadable) {
  const Instant now(1'800'000'000s);
  const std::string old = must(http::self_signed("a.b.svc", now - 2h, now - 1h)).certificate;
  const std::string live = must(http::self_signed("::1", now - 2h, now + 1h)).certificate;
  EXPECT_THAT(http::unexpired_in(old + live + "rubbish", now), ElementsAre(live));
  EXPECT_THAT(http::unexpired_in("", now), ElementsAre());
}

TEST(Registration, NamesTheServiceAndIsWrittenOnlyWhenItDiffers) {
  const controllers::WebhookAddress address{"operator", "hook"};
  EXPECT_EQ(address.host(), "hook.operator.svc");
  const auto stored =
      must(json::Document::parse(registration_update({}, address, "one", false).value()));
  const json::View pods = stored["webhooks"].items().at(0);
  EXPECT_EQ(pods["clientConfig"]["service"].dump(),
            R"({"namespace":"operator","name":"hook","port":443})");
  EXPECT_EQ(pods["failurePolicy"].text(), "Ignore");
  EXPECT_EQ(pods["rules"].items().at(0)["operations"].dump(), R"(["CREATE"])");
  EXPECT_EQ(registration_update(stored.root(), address, "one", true), std::nullopt);

  const controllers::WebhookAddress other{"operator", "other"};
  EXPECT_EQ(registration_update(stored.root(), other, "one", false), std::nullopt);
  EXPECT_THAT(registration_update(stored.root(), other, "one", true).value(), HasSubstr("other"));
  EXPECT_THAT(registration_update(stored.root(), other, "two", false).value(),
              HasSubstr(encode_base64("two")));
}

}  // namespace
}  // namespace na::test
