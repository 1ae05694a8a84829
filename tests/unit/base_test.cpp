#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/process.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/time.h"
#include "support/results.h"

namespace na::test {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

TEST(Quantity, ReadsEveryFormAndRoundsUp) {
  for (const auto& [text, milli] :
       std::vector<std::pair<std::string, std::int64_t>>{{"250m", 250},
                                                         {"1.5", 1500},
                                                         {".5", 500},
                                                         {"+2.", 2000},
                                                         {"1n", 1},
                                                         {"1500u", 2},
                                                         {"2k", 2'000'000},
                                                         {"1e3", 1'000'000},
                                                         {"12E-3", 12},
                                                         {"1.5Ki", 1'536'000},
                                                         {"0", 0},
                                                         {"-250m", -250},
                                                         {"0.1000000000000000000000000001", 101},
                                                         {"1e-999", 1},
                                                         {"9e999", kLargest},
                                                         {"99999999999999999999999Ei", kLargest}}) {
    EXPECT_EQ(must(Quantity::parse(text)).milli(), milli) << text;
  }
  EXPECT_EQ(must(Quantity::parse("1E")).whole(), 1'000'000'000'000'000'000);
  for (const char* bad : {"", ".", "m", "1.2.3", "1K", "1mi", "1e", "1 Gi", "NaN", "--1", "0x10"}) {
    EXPECT_FALSE(Quantity::parse(bad)) << bad;
  }
}

RC_GTEST_PROP(Quantity, RoundTrips, ()) {
  const auto value = *rc::gen::inRange<std::int64_t>(0, 1LL << 30) << *rc::gen::inRange(0, 32);
  RC_ASSERT(must(Quantity::parse(format_milli(value))).milli() == value);
  RC_ASSERT(must(Quantity::parse(format_binary(value))).whole() == value);
}

TEST(Duration, ReadsGoAndPrometheusForms) {
  EXPECT_EQ(must(parse_duration("1h30m")), 90min);
  EXPECT_EQ(must(parse_duration("1.5s")), 1500ms);
  EXPECT_EQ(must(parse_duration("2w")), 14 * kDay);
  EXPECT_EQ(must(parse_duration("0")), 0s);
  for (const char* bad : {"", "5", "m", "-1s", "1 s", "1y", "1.2.3s", "9999999999999999999h"}) {
    EXPECT_FALSE(parse_duration(bad)) << bad;
  }
}

RC_GTEST_PROP(Duration, RoundTrips, ()) {
  const Duration duration(*rc::gen::inRange<std::int64_t>(0, 1LL << 40));
  RC_ASSERT(must(parse_duration(format_duration(duration))) == duration);
}

TEST(Time, ReadsZonesAndFractions) {
  EXPECT_EQ(must(parse_rfc3339("2026-01-02T03:04:05Z")), Instant(1'767'323'045s));
  EXPECT_EQ(must(parse_rfc3339("2026-01-02T05:34:05.25+02:30")), Instant(1'767'323'045'250ms));
  EXPECT_EQ(format_rfc3339_micro(Instant(1'767'323'045'250ms)), "2026-01-02T03:04:05.250000Z");
  for (const char* bad :
       {"", "2026-01-02", "2026-02-30T00:00:00Z", "2026-01-02T03:04:05", "2026-01-02T03:04:05Zx"}) {
    EXPECT_FALSE(parse_rfc3339(bad)) << bad;
  }
}

TEST(Time, FollowsTheCalendar) {
  EXPECT_EQ(must(parse_rfc3339("2024-02-29T00:00:00.123456789-0330")),
            Instant(1'709'177'400'123ms));
  EXPECT_EQ(must(parse_rfc3339("0001-01-01T00:00:00Z")), Instant(-62'135'596'800s));
  EXPECT_EQ(must(parse_rfc3339("2016-12-31T23:59:60Z")), Instant(1'483'228'800s));
  for (const char* bad : {"2100-02-29T00:00:00Z", "2026-04-31T00:00:00Z", "2026-01-02T24:00:00Z"})
    EXPECT_FALSE(parse_rfc3339(bad)) << bad;
}

TEST(Text, ShowsASpaceForEachByteThatIsNotUtf8) {
  // Overlong, a surrogate, above U+10FFFF, cut short, and a stray continuation.
  for (const std::string bad :
       {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82", "\x80"}) {
    const std::string spaces(bad.size(), ' ');
    EXPECT_EQ(printable(bad), spaces);
    EXPECT_EQ(printable(bad + "z€"), spaces + "z€");
  }
}

TEST(Text, MakesForeignTextSafeToShow) {
  EXPECT_EQ(printable("a\x1b[2J\nb\xff\xc2\x9bé"), "a [2J b \\u009bé");
  EXPECT_EQ(printable("a\u202e\u202c\u200b\U000e0041"), R"(a\u202e\u202c\u200b\udb40\udc41)");
  EXPECT_EQ(printable("ééé", 5), "éé...");
  EXPECT_EQ(string_literal("a\"\\\n"), R"("a\"\\\u000a")");
  EXPECT_THAT(split("a,,b,", ','), ElementsAre("a", "", "b", ""));
}

RC_GTEST_PROP(Text, Base64RoundTrips, (const std::string& bytes)) {
  RC_ASSERT(must(decode_base64(encode_base64(bytes))) == bytes);
}

TEST(Process, ReportsOutputFailureAndTimeout) {
  const Finished finished =
      must(run({{"sh", "-c", "echo $WORD; echo no >&2; exit 3"}, {{"WORD", "yes"}}}, 1min));
  EXPECT_EQ(std::tie(finished.exit_code, finished.out, finished.err),
            std::tuple(3, "yes\n", "no\n"));
  EXPECT_THAT(error_of(run({{"no-such-program"}}, 1min)), HasSubstr("not found on PATH"));
  EXPECT_THAT(error_of(run({{"sleep", "600"}}, 10ms)), HasSubstr("did not finish"));
}

TEST(Yaml, KeepsQuotedScalarsStrings) {
  const json::Document document =
      yaml(R"({a: "8", b: 8, c: 1.5, d: true, e: 007, f: ~, g: 1e3, h: "no"})");
  EXPECT_EQ(document.root().dump(),
            R"({"a":"8","b":8,"c":1.5,"d":true,"e":"007","f":null,"g":"1e3","h":"no"})");
  EXPECT_EQ(yaml(json::to_yaml(document.root())).root().dump(), document.root().dump());
  EXPECT_THAT(json::to_yaml(document.root()), HasSubstr(R"(h: "no")"));
  EXPECT_FALSE(document["missing"]["deeper"]);
}

TEST(Yaml, RefusesBrokenAndSelfContainingDocuments) {
  EXPECT_THAT(error_of(json::parse_yaml("a: 1\nb: [")), HasSubstr("not valid YAML"));
  EXPECT_THAT(error_of(json::parse_yaml("&a [*a]")), HasSubstr("too deep"));
}

}  // namespace
}  // namespace na::test
