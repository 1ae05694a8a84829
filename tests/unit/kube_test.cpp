#include <latch>

#include "http/server.h"
#include "kube/watcher.h"
#include "kube/work_queue.h"
#include "sandbox/host.h"
#include "support/results.h"

namespace na::test {
namespace {

class Watcher : public testing::Test {
 protected:
  void page(std::string_view text) { must(watcher.on_page(yaml(text).root())); }
  Result<> event(std::string_view text) { return watcher.on_event(yaml(text).root().dump()); }
  std::string parameter(const std::string& name) const {
    return watcher.next_call().parameters[name];
  }
  std::string names() const {
    std::string all;
    for (const auto& name : cache.all()) all += *name;
    return all;
  }

  kube::Cache<std::string> cache{
      [](json::View object) { return object["metadata"]["name"].string(); }};
  kube::Watcher watcher{"/things", cache};
};

TEST_F(Watcher, PagesThenFollowsEventsAndBookmarks) {
  page("{metadata: {resourceVersion: '5', continue: next}, items: [{metadata: {name: a}}]}");
  EXPECT_FALSE(cache.synced());
  EXPECT_EQ(parameter("continue"), "next");
  page("{metadata: {resourceVersion: '5'}, items: [{metadata: {name: b}}]}");
  EXPECT_TRUE(cache.synced());
  EXPECT_EQ(parameter("resourceVersion"), "5");
  must(event("{type: ADDED, object: {metadata: {name: c, resourceVersion: '6'}}}"));
  must(event("{type: DELETED, object: {metadata: {name: a, resourceVersion: '7'}}}"));
  must(event("{type: BOOKMARK, object: {metadata: {resourceVersion: '90'}}}"));
  watcher.on_failure({"connection reset"});
  EXPECT_EQ(parameter("resourceVersion"), "90");
  EXPECT_EQ(names(), "bc");
}

TEST_F(Watcher, ARelistDropsWhatWentAwayOnlyOnceItIsWhole) {
  page("{metadata: {resourceVersion: '5'}, items: [{metadata: {name: a}}, {metadata: {name: b}}]}");
  watcher.on_failure(event("{type: ERROR, object: {code: 410}}").error());
  page("{metadata: {resourceVersion: '8', continue: next}, items: [{metadata: {name: a}}]}");
  EXPECT_EQ(names(), "ab");
  watcher.on_failure({"the continue token expired", 410});
  EXPECT_EQ(parameter("continue"), "");
  page("{metadata: {resourceVersion: '9'}, items: [{metadata: {name: b}}]}");
  EXPECT_EQ(names(), "b");
}

TEST_F(Watcher, APageThatBrokeOffLeavesNoGhost) {
  watcher.on_item(yaml("{metadata: {name: a}}").root());
  watcher.on_failure({"connection reset"});
  page("{metadata: {resourceVersion: '5'}, items: [{metadata: {name: b}}]}");
  EXPECT_EQ(names(), "b");
}

TEST_F(Watcher, RubbishEmptiesNothing) {
  page("{metadata: {resourceVersion: '5'}, items: [{metadata: {name: a}}]}");
  EXPECT_FALSE(watcher.on_event("{\"type\": \"ADD"));
  EXPECT_TRUE(watcher.listing());
  EXPECT_FALSE(watcher.on_page(yaml("{kind: Status}").root()));
  EXPECT_EQ(names(), "a");
}

TEST(RateLimiter, AllowsABurstThenSpacesCalls) {
  kube::RateLimiter limiter(2);
  for (const Duration expected : {0ms, 0ms, 500ms, 1000ms})
    EXPECT_EQ(limiter.reserve(10s), expected);
  for (const Duration expected : {0ms, 0ms, 500ms}) EXPECT_EQ(limiter.reserve(1h), expected);
}

TEST(RateLimiter, KeepsHalfOfItsBurstForWhatCannotWait) {
  kube::RateLimiter limiter(10);
  int spare = 0;
  for (; limiter.has_spare(10s); ++spare) limiter.reserve(10s);
  EXPECT_EQ(spare, 6);
  EXPECT_EQ(limiter.reserve(10s), 0s);
}

class KubeClient : public testing::Test {
 protected:
  kube::Client client(kube::Client::Options options = {}) const {
    return {{.server = {"http", "127.0.0.1", server.port()}}, std::move(options)};
  }

  std::atomic<int> calls = 0;
  int refusals = 0;
  http::Server server = must(http::Server::start({}, [this](const http::Incoming& /*request*/) {
    return ++calls <= refusals ? http::Response{429, "slow down\n", {{"Retry-After", "0"}}}
                               : http::Response{200, "{}"};
  }));
};

TEST_F(KubeClient, WaitsOutTooManyRequests) {
  refusals = 2;
  EXPECT_TRUE(client().get("/"));
  EXPECT_EQ(calls, 3);
  refusals = 100;
  EXPECT_EQ(error_of(client().get("/")), "slow down (HTTP 429)");
}

TEST_F(KubeClient, AFollowerReadsButDoesNotWrite) {
  kube::Client follower = client({.may_write = [] { return false; }});
  EXPECT_TRUE(follower.get("/"));
  EXPECT_FALSE(follower.send({.method = "PATCH", .path = "/"}));
  EXPECT_EQ(calls, 1);
}

TEST(WorkQueue, NoTenantFillsALaneOrTakesMostWorkers) {
  kube::WorkQueue queue(12, 3);
  std::atomic<int> hanging = 0;
  const auto hang = [&](const std::stop_token& stop) {
    ++hanging;
    sleep_for(1h, stop);
  };
  for (int i = 0; i < 60; ++i)
    queue.add(std::to_string(i), fmt::format("server-{}", i % 6), hang, "slow");
  for (int i = 0; i < 60; ++i) queue.add(fmt::format("b{}", i), "shared", hang, "backfilling");
  ASSERT_TRUE(sandbox::wait_until([&] { return hanging == 4 + 2; }, 1min));

  std::atomic<int> done = 0;
  for (int i = 0; i < 20; ++i)
    queue.add(fmt::format("q{}", i), "shared", [&](const std::stop_token&) { ++done; }, "quick");
  EXPECT_TRUE(sandbox::wait_until([&] { return done == 20; }, 1min));
  EXPECT_EQ(hanging, 4 + 2);
  queue.stop();
}

TEST(WorkQueue, ABlockedLaneHoldsUpNoOtherAndAWaitingJobIsReplaced) {
  std::latch blocked(1);
  std::latch release(1);
  std::latch other_lane(1);
  std::latch finished(1);
  std::string ran;
  kube::WorkQueue queue(2, 1);
  queue.add("a", "slow", [&](auto) {
    blocked.count_down();
    release.wait();
  });
  blocked.wait();
  queue.add("b", "slow", [&](auto) { ran += "stale"; });
  queue.add("b", "slow", [&](auto) {
    ran += "b";
    finished.count_down();
  });
  queue.add("c", "quick", [&](auto) {
    ran += "c";
    other_lane.count_down();
  });
  other_lane.wait();
  release.count_down();
  finished.wait();
  EXPECT_EQ(ran, "cb");
}

}  // namespace
}  // namespace na::test
