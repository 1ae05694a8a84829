#include "api/codec/codec.h"
#include "api/crd/window_spec.h"
#include "json/yaml.h"
#include "support/results.h"

namespace na::test {
namespace {

Result<model::Window> window_from(const std::string& fields) {
  const auto documents = must(json::parse_yaml("{name: w, " + fields + "}"));
  return window_of(must(api::decode<api::WindowSpec>(documents.front().root(), "window")));
}

/// Whether it is open. With no lead, only then does it ask for more.
bool is_open_at(const std::string& fields, const char* time) {
  const std::vector windows{must(window_from(fields + ", lead: 0s, cpu: {min: 1}"))};
  const auto effect = effect_of(windows, must(parse_rfc3339(time)));
  return effect && effect->sizes.cpu.min > 0;
}

TEST(Window, FollowsItsTimeZoneThroughChangesOfTheClocks) {
  const std::string mornings = "timeZone: Europe/Berlin, schedule: 0 8 * * Mon-Fri, duration: 1h";
  EXPECT_TRUE(is_open_at(mornings, "2027-03-26T07:00:00Z"));
  EXPECT_FALSE(is_open_at(mornings, "2027-03-26T06:59:59Z"));
  EXPECT_FALSE(is_open_at(mornings, "2027-03-27T07:30:00Z")) << "a Saturday";
  EXPECT_TRUE(is_open_at(mornings, "2027-03-29T06:00:00Z")) << "summer time";
  EXPECT_FALSE(is_open_at(mornings, "2027-03-29T07:00:00Z"));

  const std::string nights = "timeZone: Europe/Berlin, schedule: 30 2 * * 7, duration: 1h";
  EXPECT_TRUE(is_open_at(nights, "2027-03-28T01:10:00Z")) << "2:30 is skipped that night";
  EXPECT_TRUE(is_open_at(nights, "2027-10-31T01:10:00Z"))
      << "the second 2:10 is after the first 2:30";

  const std::string sale = "timeZone: America/New_York, start: 2027-11-26, end: 2027-11-29";
  EXPECT_FALSE(is_open_at(sale, "2027-11-26T04:59:00Z"));
  EXPECT_TRUE(is_open_at(sale, "2027-11-30T04:59:00Z"));
  EXPECT_FALSE(is_open_at(sale, "2027-11-30T05:00:00Z"));
  EXPECT_TRUE(is_open_at("schedule: 0 0 28 * *, duration: 4d", "2027-03-03T12:00:00Z"));
  EXPECT_TRUE(is_open_at("start: 2027-01-01T08:00:00+01:00, duration: 1h", "2027-01-01T07:30:00Z"));
}

TEST(Window, SaysWhenItNextOpens) {
  const Instant now = must(parse_rfc3339("2027-01-01T09:00:30Z"));
  EXPECT_EQ(next_opening(must(window_from("schedule: 15 8-10 * * *, duration: 1m")), now),
            must(parse_rfc3339("2027-01-01T09:15:00Z")));
  EXPECT_FALSE(next_opening(must(window_from("start: 2026-11-26, duration: 1h")), now));
}

TEST(Window, LearnsOnlyWhatComesEveryWeek) {
  EXPECT_FALSE(must(window_from("schedule: 0 8 * * 1, duration: 1h")).ignores_usage);
  EXPECT_TRUE(must(window_from("schedule: 0 8 1 * *, duration: 1h")).ignores_usage);
  EXPECT_TRUE(must(window_from("schedule: 0 8 * dec *, duration: 1h")).ignores_usage);
  EXPECT_TRUE(must(window_from("start: 2027-01-01, duration: 1h")).ignores_usage);
}

TEST(Window, NamesWhatIsWrong) {
  for (const auto& [fields, error] : std::initializer_list<std::pair<const char*, const char*>>{
           {"timeZone: Berlin, start: 2027-01-01, duration: 1h", "timeZone: \"Berlin\""},
           {"duration: 1h", "one of start and schedule"},
           {"start: 2027-01-01", "one of end and duration"},
           {"start: 2027-02-30, duration: 1h", "start: \"2027-02-30\""},
           {"start: 2027-01-02 09:00, end: 2027-01-01", "after start"},
           {"schedule: 0 8 * * *", "duration: is needed"},
           {"schedule: 0 8 * *, duration: 1h", "five cron fields"},
           {"schedule: 0 24 * * *, duration: 1h", "from 0 to 23"},
           {"schedule: 0 9-5 * * *, duration: 1h", "not a range"},
           {"schedule: 0 8 30 2 *, duration: 1h", "does not exist"}}) {
    EXPECT_THAT(window_from(fields).error_or(Error()).message, testing::HasSubstr(error)) << fields;
  }
}

}  // namespace
}  // namespace na::test
