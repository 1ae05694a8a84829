#include <thread>

#include <fcntl.h>
#include <unistd.h>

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
  EXPECT_THAT(error_of(with_user("{as-uid: '7'}")), HasSubstr("need `as`"));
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

TEST_F(Kubeconfig, APluginWritesToOurStderrAndStaysInOurProcessGroup) {
  testing::internal::CaptureStderr();
  const auto refused =
      kube::Credentials(plugin("echo log in, $(cut -d' ' -f5 /proc/$$/stat) >&2; exit 4"))
          .get(kNow);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), fmt::format("log in, {}\n", getpgrp()));
  EXPECT_THAT(error_of(refused), HasSubstr("plugin exited with 4"));
  EXPECT_THAT(error_of(kube::Credentials(
                           must(with_user("{exec: {command: ./absent, installHint: get it}}")).user)
                           .get(kNow)),
              HasSubstr("No such file or directory. get it"));
}

/// Puts a file in the place of this process's stdin.
class StdinFrom {
 public:
  explicit StdinFrom(const char* path) {
    const int file = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    dup2(file, STDIN_FILENO);
    close(file);
  }
  StdinFrom(const StdinFrom&) = delete;
  StdinFrom& operator=(const StdinFrom&) = delete;
  ~StdinFrom() {
    dup2(before_, STDIN_FILENO);
    close(before_);
  }

 private:
  int before_ = dup(STDIN_FILENO);
};

TEST_F(Kubeconfig, APluginGetsTheTerminalAsItsInteractiveModeSays) {
  plugin(R"(read -r typed; case $KUBERNETES_EXEC_INFO in *'"interactive":true'*) told=yes;; esac
    echo "{\"status\": {\"token\": \"$told:$typed\"}}")");
  const auto token_in_mode = [&](std::string_view mode) {
    const auto config =
        with_user(fmt::format("{{exec: {{command: ./bin/plugin, interactiveMode: {}}}}}", mode));
    return config ? must(kube::Credentials(config->user).get(kNow)).authorization
                  : error_of(config);
  };
  const int keyboard = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  std::array<char, 64> name{};
  ASSERT_TRUE(unlockpt(keyboard) == 0 && ptsname_r(keyboard, name.data(), name.size()) == 0);
  {
    const StdinFrom terminal(name.data());
    ASSERT_EQ(write(keyboard, "one\ntwo\n", 8), 8);
    EXPECT_EQ(token_in_mode("Never"), "Bearer :");
    EXPECT_EQ(token_in_mode("IfAvailable"), "Bearer yes:one");
    EXPECT_EQ(token_in_mode("Always"), "Bearer yes:two");
  }
  close(keyboard);
  const StdinFrom nothing("/dev/null");
  EXPECT_EQ(token_in_mode("IfAvailable"), "Bearer :");
  EXPECT_THAT(token_in_mode("Always"), HasSubstr("stdin is not a terminal"));
}

TEST_F(Kubeconfig, ClientsShareOneLoginAndCanStopWaitingForIt) {
  const kube::User user = plugin(fmt::format(R"(echo >> {}; until test -e {}; do sleep 0.01; done
    echo '{{"status": {{"token": "granted"}}}}')",
                                             files / "runs", files / "approved"));
  kube::Credentials first(user);
  kube::Credentials second(user);
  const std::jthread login([&](const std::stop_token& stop) { (void)first.get(kNow, stop); });
  ASSERT_TRUE(sandbox::wait_until([&] { return read_file(files / "runs").has_value(); }, 1min));
  std::stop_source stopped;
  stopped.request_stop();
  EXPECT_EQ(error_of(second.get(kNow, stopped.get_token())), "stopping");
  file("approved", "");
  EXPECT_EQ(must(second.get(kNow)).authorization, "Bearer granted");
  EXPECT_EQ(must(read_file(files / "runs")), "\n");
}

TEST_F(Kubeconfig, ATokenThatIsWrittenOutWinsOverAPlugin) {
  kube::Credentials credentials(must(with_user("{token: own, exec: {command: 'false'}}")).user);
  EXPECT_EQ(must(credentials.get(kNow)).authorization, "Bearer own");
}

TEST(Yaml, AStrayCommaIsAnErrorAndNotAnEndlessStream) {
  for (const char* text : {",a", "{a: 1},", "a: 1\n---\n, b"})
    EXPECT_THAT(error_of(json::parse_yaml(text)), HasSubstr("not valid YAML: line")) << text;
  EXPECT_EQ(must(json::parse_yaml("---\n---\na: 1\n---\n...\nb: 2")).size(), 2);
}

}  // namespace
}  // namespace na::test
