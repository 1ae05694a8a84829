#include "base/system.h"
#include "kube/credentials.h"
#include "sandbox/host.h"
#include "support/now.h"
#include "support/results.h"

namespace na::test {
namespace {

class Kubeconfig : public testing::Test {
 protected:
  std::string file(std::string_view name, std::string_view content) const {
    must(write_file(files / name, content));
    return files / name;
  }

  Result<kube::Config> with_user(std::string_view user) const {
    return kube::load_kubeconfig(
        {file(
            "config",
            fmt::format(
                R"({{current-context: a, contexts: [{{name: a, context: {{cluster: a, user: a}}}}],
      clusters: [{{name: a, cluster: {{server: "https://a.invalid"}}}}], users: [{{name: a, user: {}}}]}})",
                user))},
        "");
  }

  kube::User plugin(std::string_view script) const {
    std::filesystem::permissions(file("bin/plugin", fmt::format("#!/bin/sh\n{}", script)),
                                 std::filesystem::perms::owner_all);
    return must(with_user(
                    "{exec: {apiVersion: client.authentication.k8s.io/v1, command: ./bin/plugin, "
                    "args: [get-token], env: [{name: PROFILE, value: prod}], provideClusterInfo: "
                    "true}}"))
        .user;
  }

  sandbox::Scratch files;
};

TEST_F(Kubeconfig, MergesFilesWithTheFirstWinning) {
  file("second/ca.crt", "from a file");
  const std::vector<std::filesystem::path> list{file("empty", ""), file("first", R"(
current-context: work
contexts: [{name: work, context: {cluster: shared, user: me}}]
users: [{name: me, user: {token: first}}]
)"),
                                                file("second/config", R"(
current-context: other
contexts: [{name: other, context: {cluster: inline}}]
users: [{name: me, user: {token: second}}]
clusters:
  - {name: shared, cluster: {server: "https://shared.invalid/prefix/", certificate-authority: ca.crt}}
  - {name: inline, cluster: {server: "https://inline.invalid:6443", certificate-authority-data: aW5saW5l}}
)")};
  const kube::Config work = must(kube::load_kubeconfig(list, ""));
  EXPECT_EQ(work.server.text(), "https://shared.invalid:443/prefix");
  EXPECT_EQ(work.ca, "from a file");
  EXPECT_EQ(work.user.token.data, "first");
  EXPECT_EQ(must(kube::load_kubeconfig(list, "other")).ca, "inline");
  EXPECT_EQ(error_of(kube::load_kubeconfig(list, "absent")),
            R"(the kubeconfig has no context named "absent")");
}

TEST_F(Kubeconfig, ErrorsNameTheCause) {
  EXPECT_THAT(error_of(kube::load_kubeconfig({files / "absent"}, "")), HasSubstr("No such file"));
  EXPECT_THAT(error_of(kube::load_kubeconfig({file("list", "[1]")}, "")),
              HasSubstr("is not a kubeconfig"));
  EXPECT_THAT(error_of(kube::load_kubeconfig({file("bare", "kind: Config")}, "")),
              HasSubstr("--context"));
  EXPECT_THAT(error_of(with_user("{auth-provider: {name: gcp}}")), HasSubstr("exec plugin"));
  EXPECT_THAT(error_of(with_user("{client-key-data: '!!'}")),
              HasSubstr("client-key-data: not valid base64"));
}

TEST_F(Kubeconfig, ATokenFileIsReadAgainAfterAMinute) {
  file("token", "old\n");
  kube::Credentials credentials(must(with_user("{tokenFile: token}")).user);
  EXPECT_EQ(must(credentials.get(kNow)).authorization, "Bearer old");
  file("token", "new");
  EXPECT_EQ(must(credentials.get(kNow + 30s)).authorization, "Bearer old");
  EXPECT_EQ(must(credentials.get(kNow + 1min)).authorization, "Bearer new");
}

TEST_F(Kubeconfig, APluginRunsAgainOnlyWhenItsAnswerExpires) {
  kube::Credentials credentials(plugin(fmt::format(R"(echo "$KUBERNETES_EXEC_INFO" >> {0}
    echo "{{\"status\": {{\"token\": \"$1-$PROFILE-$(wc -l < {0})\", \"expirationTimestamp\": \"{1}\"}}}}")",
                                                   files / "calls", format_rfc3339(kNow + 15min))));
  EXPECT_EQ(must(credentials.get(kNow)).authorization, "Bearer get-token-prod-1");
  const json::Document info = yaml(must(read_file(files / "calls")));
  EXPECT_EQ(info["apiVersion"].text(), "client.authentication.k8s.io/v1");
  EXPECT_EQ(info["spec"]["cluster"]["server"].text(), "https://a.invalid");
  EXPECT_EQ(must(credentials.get(kNow + 14min)).authorization, "Bearer get-token-prod-1");
  EXPECT_EQ(must(credentials.get(kNow + 15min)).authorization, "Bearer get-token-prod-2");
}

TEST_F(Kubeconfig, AFailingPluginIsQuoted) {
  EXPECT_EQ(error_of(kube::Credentials(plugin("echo please log in >&2; exit 4")).get(kNow)),
            "credential plugin: exited with 4: please log in");
}

TEST(Yaml, AStrayCommaIsAnErrorAndNotAnEndlessStream) {
  for (const char* text : {",a", "{a: 1},", "a: 1\n---\n, b"})
    EXPECT_THAT(error_of(json::parse_yaml(text)), HasSubstr("not valid YAML: line")) << text;
  EXPECT_EQ(must(json::parse_yaml("---\n---\na: 1\n---\n...\nb: 2")).size(), 2);
}

}  // namespace
}  // namespace na::test
