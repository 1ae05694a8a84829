#include <latch>

#include <gmock/gmock.h>

#include "controllers/actuation/queue.h"
#include "sandbox/host.h"

namespace na::test {
namespace {

using enum nodes::Priority;

class ActuationQueue : public testing::Test {
 protected:
  /// Returns once a worker is busy with it, until `release` or the end.
  void occupy(const std::string& key, nodes::Priority priority) {
    const int before = busy;
    queue.add(key, priority, [this, key](nodes::Priority, const std::stop_token& stop) {
      ++busy;
      sandbox::wait_until([&] { return released == key.front(); }, 1h, stop);
    });
    ASSERT_TRUE(sandbox::wait_until([&] { return busy > before; }, 1min));
  }
  void release(char key) { released = key; }

  void add(const std::string& key, nodes::Priority priority, Duration delay = {}) {
    queue.add(
        key, priority,
        [this, key](auto&&...) {
          const std::scoped_lock lock(mutex);
          done += key;
        },
        delay);
  }

  std::string after(size_t jobs) {
    std::string seen;
    sandbox::wait_until(
        [&] {
          const std::scoped_lock lock(mutex);
          return (seen = done).size() >= jobs;
        },
        1min);
    return seen;
  }

  std::atomic<int> busy = 0;
  std::atomic<char> released = 0;
  std::mutex mutex;
  std::string done;
  controllers::ActuationQueue queue{3};
};

TEST_F(ActuationQueue, RescuesGoFirstThenCutsThatMakeRoomThenGrowth) {
  occupy("1", kRescue);
  occupy("2", kRescue);
  occupy("3", kRescue);
  add("e", kRoutine);
  add("a", kRoutine);
  add("d", kGrowth);
  add("c", kMakesRoom);
  add("a", kRescue);
  add("b", kRescue);
  add("b", kRoutine);
  release('1');
  EXPECT_EQ(after(5), "abcde");
}

TEST_F(ActuationQueue, WorkersAreKeptForWhatCannotWait) {
  occupy("1", kRoutine);
  add("x", kRoutine);
  occupy("2", kGrowth);
  add("y", kGrowth);
  add("a", kRescue);
  EXPECT_EQ(after(1), "a");
  release('2');
  EXPECT_EQ(after(2), "ay");
}

TEST_F(ActuationQueue, AJobWaitsForItsKeyAndItsDelayButHoldsUpNoOther) {
  occupy("1", kGrowth);
  add("1", kRescue);
  add("x", kRescue, 1h);
  add("a", kGrowth, 20ms);
  EXPECT_EQ(after(1), "a");
  release('1');
  EXPECT_EQ(after(2), "a1");
}

}  // namespace
}  // namespace na::test
