#include <csignal>

#include "base/system.h"
#include "cluster/fixture.h"

namespace na::test {
namespace {

using SimulatedNode = ClusterTest;

TEST_F(SimulatedNode, KillsAContainerAboveItsMemoryLimitUntilThatIsRaised) {
  set_usage({100, mebibytes(200)});
  deploy({.kind = "Pod",
          .containers = container(
              "app", "requests: {cpu: 1m, memory: 16Mi}, limits: {memory: 64Mi}", "args: [slow]")});
  const auto of_container = [&](const std::string& path) {
    return kubectl({"get", "pod/api", "-o=jsonpath={.status.containerStatuses[0]." + path + "}"});
  };
  const auto set_limit = [&](const std::string& limit) {
    kubectl({"patch", "pod/api", "--subresource=resize", "-p",
             R"({"spec":{"containers":[{"name":"app","resources":{"limits":{"memory":")" + limit +
                 R"("}}}]}})"});
  };
  EVENTUALLY(of_container("state.waiting.reason") == "CrashLoopBackOff");
  EXPECT_EQ(of_container("lastState.terminated.reason"), "OOMKilled");
  // The pod's own cgroup follows only a resize that finds the container running.
  set_limit("255Mi");
  EVENTUALLY(of_container("restartCount") == "3");
  set_limit("256Mi");
  EVENTUALLY(in_force().memory.limit == 256 * kMi && of_container("ready") == "true");
  set_limit("128Mi");
  EVENTUALLY(pods().at(0).resize == model::ResizeState::kError);
  EXPECT_EQ(in_force().memory.limit, 256 * kMi);
}

size_t processes_that_mention(const std::string& text) {
  return std::ranges::count_if(
      std::filesystem::directory_iterator("/proc"), [&](const auto& entry) {
        return read_file(entry.path() / "cmdline").value_or("").contains(text);
      });
}

class Demo : public testing::Test {
 protected:
  Process start() {
    std::filesystem::create_directory(files / "tmp");
    return must(Process::start({{NA_BINARY_DIR "/sandbox-demo"}, {{"TMPDIR", files / "tmp"}}},
                               files / "output"));
  }
  std::string output() const { return must(read_file(files / "output")); }

  sandbox::Scratch files;
};

TEST_F(Demo, ShowsResizesAndEndsByItselfWithoutATerminal) {
  Process demo = start();
  ASSERT_TRUE(sandbox::wait_until([&] { return output().contains("Charts: "); }, 3min)) << output();
  const std::string rest = output().substr(output().find("Charts: ") + 8);
  const auto has_charts = [&, url = rest.substr(0, rest.find('\n'))] {
    const auto page = http::Client().send({.url = url, .proxy = ""});
    return page && page->body.contains("StatefulSet/db");
  };
  EXPECT_TRUE(sandbox::wait_until(has_charts, 2min));
  ASSERT_EQ(demo.wait(5min), 0) << output();
  EXPECT_THAT(output(), HasSubstr("Usage is generated"));
  EXPECT_THAT(output(), HasSubstr("export KUBECONFIG="));
  EXPECT_THAT(output(), testing::ContainsRegex("db-0 +db .* 3600Mi"));
  for (const char* stage :
       {"3 placeholders", "5 of 5 pods at 0.4 GPU placed on 3 nodes; 0 placeholders",
        "waits on the gate", "4 of 4 placed",
        "InPlace        3 nodes by the template, 2 at night, 2 now",
        "InPlaceOrMove  3 nodes by the template, 1 at night, 2 now"}) {
    EXPECT_THAT(output(), HasSubstr(stage));
  }
  EXPECT_EQ(processes_that_mention(files.path()), 0);
}

TEST_F(Demo, LeavesNothingBehindAfterCtrlC) {
  Process demo = start();
  ASSERT_TRUE(sandbox::wait_until([&] { return processes_that_mention(files.path()) >= 5; }, 3min));
  demo.signal(SIGINT);
  EXPECT_EQ(demo.wait(1min), 0);
  EXPECT_EQ(processes_that_mention(files.path()), 0);
  EXPECT_TRUE(std::filesystem::is_empty(files / "tmp"));
}

TEST_F(Demo, LeavesNoProcessBehindEvenWhenKilled) {
  Process demo = start();
  EVENTUALLY(processes_that_mention(files.path()) >= 2);
  demo.signal(SIGKILL);
  EVENTUALLY(processes_that_mention(files.path()) == 0);
}

}  // namespace
}  // namespace na::test
