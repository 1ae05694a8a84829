#include "base/system.h"
#include "cli/cluster_flags.h"
#include "cluster/fixture.h"
#include "kube/informer.h"
#include "kube/leader_elector.h"
#include "kube/watcher.h"

namespace na::test {
namespace {

class KubeClient : public ClusterTest {
 protected:
  static kube::Client client_for(const std::string& user, kube::Client::Options options = {}) {
    return {must(kube::load_kubeconfig({must(box().plane().write_kubeconfig("test", user))}, "")),
            std::move(options)};
  }

  void put(const std::string& name) const {
    must(client().send({.method = "POST",
                        .path = kConfigMaps.in(ns),
                        .body = fmt::format(R"({{"metadata": {{"name": "{}"}}}})", name)}));
  }

  sandbox::Scratch files;
};

TEST_F(KubeClient, ListsInPagesThenWatchesAcrossARestart) {
  for (int i = 0; i < 300; ++i) put(fmt::format("map-{}", i));
  const kube::Informer<int> maps(client(), kConfigMaps, [](json::View /*object*/) { return 0; });
  EVENTUALLY(maps->synced());
  EXPECT_GE(maps->in(ns).size(), 300);
  put("later");
  EVENTUALLY(maps->find(ns, "later") != nullptr);

  must(box().plane().restart_api_server());
  kubectl({"delete", "configmap", "map-7"});
  put("after");
  EVENTUALLY(maps->find(ns, "after") && !maps->find(ns, "map-7"));
  EVENTUALLY(client().get("/apis/metrics.k8s.io/v1beta1").has_value());
}

TEST_F(KubeClient, RelistsWhenTheServerSaysThatAWatchIsTooOld) {
  put("recent");
  must(box().plane().restart_api_server());  // It forgets everything from before its start.
  EVENTUALLY(client().get("/apis/metrics.k8s.io/v1beta1").has_value());
  kube::Cache<int> cache([](json::View /*object*/) { return 0; });
  kube::Watcher watcher(kConfigMaps.all(), cache);
  must(watcher.on_page(yaml(R"({metadata: {resourceVersion: "1"}})").root()));
  Result<> event;
  must(client().stream(watcher.next_call(),
                       [&](std::string_view line) {
                         event = watcher.on_event(line);
                         return false;
                       },
                       {}));
  ASSERT_FALSE(event);
  watcher.on_failure(event.error());
  EXPECT_TRUE(watcher.listing());
}

TEST_F(KubeClient, InClusterCredentialsFollowARotatedToken) {
  must(write_file(files / "ca.crt", must(read_file(box().plane().authority().certificate))));
  must(write_file(files / "namespace", "home"));
  must(write_file(files / "token", "expired"));
  const int port = must(http::Url::parse(box().plane().url())).port;
  const kube::Config config =
      must(kube::load_in_cluster("127.0.0.1", std::to_string(port), files.path()));
  EXPECT_EQ(config.pod_namespace, "home");
  kube::Client inside(config, {});
  EXPECT_THAT(error_of(inside.get(kube::kPods.in(ns))), HasSubstr("HTTP 401"));
  must(write_file(files / "token", box().operator_token()));
  EXPECT_TRUE(inside.get(kube::kPods.in(ns)));
}

TEST_F(KubeClient, AuthenticatesThroughAnExecPlugin) {
  const json::Value token{{"status", {{"token", box().operator_token()}}}};
  const json::Value certificate{
      {"status",
       {{"clientCertificateData", must(read_file(box().plane().admin().certificate))},
        {"clientKeyData", must(read_file(box().plane().admin().key))}}}};
  for (const json::Value& answer : {token, certificate}) {
    must(write_file(files / "answer", answer.dump()));
    EXPECT_TRUE(client_for(fmt::format("{{exec: {{command: cat, args: [{}]}}}}", files / "answer"))
                    .get(kube::kPods.in(ns)));
  }
}

TEST_F(KubeClient, ACommandActsAsAllThatItsKubeconfigImpersonates) {
  const sandbox::KeyPair& admin = box().plane().admin();
  const std::string kubeconfig = must(box().plane().write_kubeconfig(
      "as",
      fmt::format(
          "{{client-certificate: {}, client-key: {}, as: auditor, as-uid: 42, as-groups: [a, b], "
          "as-user-extra: {{example.com/scopes: [read, list]}}}}",
          admin.certificate, admin.key)));
  const json::Document review =
      must(must(cli::connect({kubeconfig}))
               ->client.send({.method = "POST",
                              .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                              .body = "{}"}));
  const json::View user = review["status"]["userInfo"];
  EXPECT_EQ(user["username"].text(), "auditor");
  EXPECT_EQ(user["uid"].text(), "42");
  EXPECT_EQ(user["groups"].dump(), R"(["a","b","system:authenticated"])");
  EXPECT_EQ(user["extra"]["example.com/scopes"].dump(), R"(["read","list"])");
}

TEST_F(KubeClient, ALeaseKeepsItsLabelsAndAnnotations) {
  apply(
      "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: ours, labels: {team: a}, "
      "annotations: {note: b}}}");
  const auto lease = [&] {
    return kubectl(
        {"get", "lease/ours",
         "-o=jsonpath={.metadata.labels.team}{.metadata.annotations.note} {.spec.holderIdentity}"});
  };
  {
    const kube::LeaderElector elector(must(kube::load_kubeconfig({box().plane().kubeconfig()}, "")),
                                      {ns, "ours", "me"});
    EVENTUALLY(elector.leading());
    EXPECT_EQ(lease(), "ab me");
  }
  EXPECT_EQ(lease(), "ab ");
}

TEST_F(KubeClient, ChecksTheServersCertificate) {
  kube::Config config = must(kube::load_kubeconfig({box().plane().kubeconfig()}, ""));
  config.tls_server_name = "localhost";
  EXPECT_TRUE(kube::Client(config, {}).get("/version"));
  config.tls_server_name = "another.invalid";
  EXPECT_THAT(error_of(kube::Client(config, {}).get("/version")), HasSubstr("another.invalid"));
  config.tls_server_name = "";
  config.ca = must(read_file(must(sandbox::make_authority(files / "stranger")).certificate));
  EXPECT_THAT(error_of(kube::Client(config, {}).get("/version")), HasSubstr("certificate"));
}

}  // namespace
}  // namespace na::test
