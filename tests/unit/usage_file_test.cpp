#include "usage_files/usage_file.h"

#include "support/command_line.h"
#include "usage_files/table.h"
#include "usage_files/times.h"

namespace na::test {
namespace {

using model::kGi;
using model::kMi;
using Usage = model::PerResource<double>;

history::Trace parsed(const std::string& text, const usage_files::ColumnNames& columns = {}) {
  return must(usage_files::parse_usage(text, {columns})).at(0);
}

std::string refusal(const std::string& text, const usage_files::ColumnNames& columns = {}) {
  return error_of(usage_files::parse_usage(text, {columns}));
}

TEST(UsageFile, ReadsTheSameRowsHoweverTheyWereSaved) {
  std::string utf16 = "\xff\xfe";
  for (const char c :
       std::string_view("timestamp\tcpu\tmemory\r\n60\t0.25\t1048576\r\n120\t1\t\r\n"))
    utf16 += {c, '\0'};
  for (
      const std::string& text : std::vector<std::string>{
          "timestamp,cpu,memory\n60,0.25,1048576\n120,1,NaN\n",
          // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
          "\xef\xbb\xbfTime "
          "range;today\r\n\r\n\"Memory\";\"CPU\";\"Time\";\r\n;1;120\r\n1Mi;0,25;60\r\n;;\r\n",
          "timestamp, cpu, memory, note\n1970-01-01 00:01:00, 250m, 1.048576e6, \"a,\n\"\"b\"\"\"\n"
          "1970-01-01T01:02:00+01:00, 1, -5",
          "sep=;\rTIME;CPU [%];Memory usage [KB];Gr\xf6\xdf\r60;25,0;1.024;\r120;100;n/a",
          "Date,Time,cpu_millicores,mem (MiB)\n1 Jan 1970,12:01 AM,250,1\n1 Jan 1970,12:02 "
          "AM,1000000000n,",
          "time|cpu|memory\n60|250000000n|1\u00a0048\u00a0576 B\n120|1|", utf16, utf16.substr(2)}) {
    SCOPED_TRACE(text);
    const history::Trace file = parsed(text);
    ASSERT_EQ(file.rows.size(), 2);
    EXPECT_EQ(file.rows[0].at, Instant(60s));
    EXPECT_EQ(file.rows[0].usage, (Usage{250, kMi}));
    EXPECT_EQ(file.rows[1].usage.cpu, 1000);
    EXPECT_TRUE(history::is_gap(file.rows[1].usage.memory));
    EXPECT_EQ(file.step(), 1min);
  }
}

TEST(UsageFile, DecodesUtf16InEitherOrderWithOrWithoutAMark) {
  for (const std::u16string_view text : {u"time,Größe €\r\n", u"\ufefftime,Größe €\r\n"}) {
    std::string little;
    std::string big;
    for (const char16_t unit : text) {
      little += {static_cast<char>(unit), static_cast<char>(unit >> 8U)};
      big += {static_cast<char>(unit >> 8U), static_cast<char>(unit)};
    }
    for (const std::string& bytes : {little, big, little + '6', big + '\0'})
      EXPECT_EQ(must(usage_files::normalise_text(bytes)), "time,Größe €\n");
  }
}

TEST(UsageFile, TellsUtf8FromWindows1252AmongNumbers) {
  std::string table = "time,cpu,memory\n";
  std::string micro_1252 = "time,cpu\n";
  std::string micro = micro_1252;
  for (int at = 60; at <= 3600; at += 60) {
    table += fmt::format("{},0.5,120Mi\n", at);
    micro_1252 += fmt::format("{},250000\xb5\n", at);
    micro += fmt::format("{},250000µ\n", at);
  }
  EXPECT_EQ(must(usage_files::normalise_text(micro_1252)), micro);
  for (const auto& [last, decoded] : {std::pair{"1\u00a0MiB", "1\u00a0MiB"},
                                      {"1\xa0MiB", "1\u00a0MiB"},
                                      {"\x80 s\xf8k", "€ søk"},
                                      {"caf\xc3", "caf"}})
    EXPECT_EQ(must(usage_files::normalise_text(table + last)), table + decoded);
}

TEST(UsageFile, RefusesWhatIsNotText) {
  EXPECT_THAT(refusal("PK\x03\x04time,cpu"), HasSubstr("a workbook or an archive"));
  EXPECT_THAT(refusal("\x1f\x8b\x08"), HasSubstr("a workbook or an archive"));
  EXPECT_THAT(refusal(std::string("\x89PNG\r\n") + '\0'), HasSubstr("is not text"));
}

TEST(UsageFile, QuotesOpenOnlyAtTheStartOfACellAndMaySpanLines) {
  usage_files::Records records("5\" disk, \"a,\n\"\"b\"\"\",C:\\dir\n\n\"open,1", ',');
  EXPECT_THAT(records.next()->cells, ElementsAre("5\" disk", "a,\n\"b\"", "C:\\dir"));
  const usage_files::Record last = *records.next();
  EXPECT_EQ(last.line, 4);
  EXPECT_THAT(last.cells, ElementsAre("\"open", "1"));
}

TEST(UsageFile, ReadsFractionsZonesAndStrptimeFormats) {
  for (const auto& [time, format] : {std::pair{"2025-12-25 12:45:00,25", ""},
                                     {"2025-12-25T12:45:00.250000000z", ""},
                                     {"2025-12-25 18:15:00.25 GMT+05:30", ""},
                                     {"2025-12-25 12:45:00.25 +0000 UTC", ""},
                                     {"1766666700.25", "%s"},
                                     {"25/12/2025  9:45.25-03", "%-d/%-m/%Y %k:%M"}})
    EXPECT_EQ(usage_files::parse_written_time(time, {format}), Instant(1'766'666'700'250ms))
        << time;
  for (const char* bad : {"2026-02-30 12:45", "2025-12-25 12:45:00 CET", "2025-12-25 12:45:00 5Z"})
    EXPECT_FALSE(usage_files::parse_written_time(bad, {})) << bad;
}

TEST(UsageFile, ReadsTimesInAnyUsualForm) {
  for (const char* time :
       {"1766666700", "1766666700000", "1766666700000000000", "\"1,766,666,700\"", "46016.53125",
        "2025-12-25 12:45", "2025/12/25 13:45:00.000 +0100", "25.12.2025 12:45:00",
        "12/25/2025 12:45:00 PM", "25/12/25 12:45", "\"Dec 25, 2025 12:45:00 UTC\""}) {
    EXPECT_EQ(parsed(fmt::format("time,cpu\n{},1", time)).rows[0].at, Instant(1'766'666'700s))
        << time;
  }
  EXPECT_EQ(parsed("time,cpu\n01/02/2026,1\n13/02/2026,1").rows[0].at,
            parse_rfc3339("2026-02-01T00:00:00Z"));
}

TEST(UsageFile, TheWholeFileTellsDayNumbersFromSeconds) {
  EXPECT_EQ(parsed("time,cpu\n46016.75,1\n46017,1").step(), 6h);
  EXPECT_EQ(parsed("time,cpu\n20000.5,1\n30000.5,1\n40000.5,1").rows[2].at, Instant(40'000'500ms));
}

TEST(UsageFile, FindsAUnitWhereverTheHeaderHasIt) {
  for (const char* cpu :
       {"CPU (in millicores)\n60,250", "cpu_millicores_avg\n60,250", "CPU % (avg)\n60,25",
        "CPU (limit),CPU (avg)\n60,2,0.25", "cpu of node m 1\n60,0.25"})
    EXPECT_EQ(parsed(std::string("time,") + cpu).rows[0].usage.cpu, 250) << cpu;
  EXPECT_EQ(parsed("time,Memory (megabytes)\n60,2").rows[0].usage.memory, 2e6);
  EXPECT_EQ(parsed("time,Memory MiB (avg)\n60,2").rows[0].usage.memory, 2 * kMi);
  const std::string rate = "rate(container_cpu_usage_seconds_total[5m])";
  EXPECT_EQ(parsed("time," + rate + "\n60,2", {.cpu = rate}).rows[0].usage.cpu, 2000);
}

TEST(UsageFile, FlagsSettleWhichColumnIsWhich) {
  const std::string grafana =
      "\"Time\",\"RAM Total\",\"RAM Used\"\n2024-03-05 15:37:30,8 GiB,2.5 GiB\n";
  EXPECT_THAT(refusal(grafana),
              testing::EndsWith(R"(--memory-column one of: "RAM Total", "RAM Used")"));
  EXPECT_EQ(parsed(grafana, {.memory = "ram used"}).rows[0].usage.memory, 2.5 * kGi);
  EXPECT_THAT(refusal(grafana, {.cpu = "Busy"}), HasSubstr("--cpu-column: there is no \"Busy\""));

  const std::string machine =
      "Timestamp [ms];\tCPU cores;\tCPU usage [MHZ];\tCPU usage [%]\n1375308176;\t2;\t26;\t1.5\n";
  EXPECT_THAT(refusal(machine), HasSubstr("line 1: 3 columns may be cpu"));
  EXPECT_THAT(refusal(machine, {.cpu = "CPU usage [MHZ]"}),
              HasSubstr("\"MHZ\" cannot be turned into cores"));
  EXPECT_DOUBLE_EQ(parsed(machine, {.cpu = "CPU usage [%]"}).rows[0].usage.cpu, 15);
}

TEST(UsageFile, WhatIsWrongOrAmbiguousGetsItsLineAndCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"a,b\n1,2", "no header"},
           {"timestamp,cpu\n", "no rows below the header"},
           {"timestamp,cpu,cpu\n1,2,3", "line 1: 2 columns may be cpu"},
           {"timestamp,cpu\n60,0,25", "line 2: 3 cells, but the header has 2"},
           {"timestamp,cpu\n60,1\n120,lots", "line 3: cpu: \"lots\""},
           {"timestamp,cpu\n60,512Mi", "the unit \"Mi\""},
           {"timestamp,cpu\n01/02/2026,1",
            "line 2: timestamp: \"01/02/2026\" may begin with the day or the month"},
           {"timestamp;cpu\n60;1,250", "line 2: cpu: the comma in \"1,250\""},
           {"timestamp;cpu\n60;0,5\n120;0.5", "line 3: cpu: \"0.5\" does not suit"},
           {"timestamp;cpu\n60;1.250", "line 2: cpu: the point in \"1.250\""},
           {"timestamp,CPU (request),Memory (limit)\n60,1,1", "which column"},
           {"timestamp,cpu_seconds_used\n60,1", "\"seconds\" cannot be turned into cores"},
           {"timestamp,Memory % (avg)\n60,1", "\"%\" cannot be turned into bytes"},
           {"timestamp,mem MiB or GB\n60,1", "two units"},
           {"timestamp,cpu\n1.77E+09,1", "lost its digits"},
           {"time,cpu\n1,1\n1,2\n1,3\n1,4\n1,5\n1,6\n1,7\n1,8\n1,9", "one container to a file"},
           {R"({"kind": "Pod"})", "not a reply to a Prometheus range query"}}) {
    EXPECT_THAT(refusal(text), HasSubstr(cause));
  }
}

std::string reply(const std::string& results) {
  return R"({"status":"success","data":{"resultType":"matrix","result":[)" + results + "]}}";
}

std::string counter(const std::string& labels) {
  return R"({"metric":{"__name__":"container_cpu_usage_seconds_total","id":"/")" + labels +
         R"(},"values":[[30.5,"10"],[60.5,"25"],[90.5,"1"],[120.5,"4"]]})";
}

TEST(UsageFile, APrometheusReplyGivesARateForEachRealContainer) {
  const std::string app = R"(,"namespace":"shop","pod":"a","container":"app")";
  const auto traces = must(
      usage_files::parse_usage(reply(counter("") + ',' + counter(R"(,"container":"POD")") + ',' +
                                     counter(app) + ',' + counter(app + R"(,"job":"b")"))));
  ASSERT_EQ(traces.size(), 1);
  EXPECT_EQ(traces[0].name, "shop/a/app");
  EXPECT_EQ(traces[0].rows.at(0).at, Instant(60'500ms));
  EXPECT_EQ(traces[0].rows.at(0).usage.cpu, 500);
  EXPECT_TRUE(history::is_gap(traces[0].rows.at(1).usage.cpu)) << "the counter was reset";

  const std::string nameless = reply(R"({"metric":{},"values":[[60,"7e7"]]})");
  EXPECT_THAT(refusal(nameless), HasSubstr("--memory-column value"));
  EXPECT_EQ(parsed(nameless, {.memory = "value"}).rows[0].usage.memory, 7e7);
}

TEST(UsageFile, ACounterThatAQueryRepeatsIsSpreadOverItsScrape) {
  std::string text = "time,container_cpu_usage_seconds_total\n";
  for (int at = 0; at <= 600; at += 15)
    text += fmt::format("{},{}\n", at, std::min(at, 180) / 60 * 24);
  const history::Trace trace = parsed(text);
  for (const history::Trace::Row& row : std::span(trace.rows).subspan(1))
    EXPECT_EQ(row.usage.cpu, row.at <= Instant(180s) ? 400 : 0);
}

TEST(UsageFile, StreamsOfDifferentContainersAreNeverMerged) {
  const auto count = [](const std::string& first, const std::string& second) {
    return must(usage_files::parse_usage(reply(counter(first) + ',' + counter(second)))).size();
  };
  const std::string app = R"(,"pod":"a","container":"app")";
  EXPECT_EQ(count(app + R"(,"exported_pod":"x")", app + R"(,"exported_pod":"y")"), 2);
  EXPECT_EQ(count(app + R"(,"k8s_cluster_name":"x")", app + R"(,"k8s_cluster_name":"y")"), 2);
  EXPECT_EQ(count(R"(,"pod_name":"a","container_name":"app")", R"(,"pod_name":"a")"), 1);
  EXPECT_EQ(count(R"(,"pod":"a")", ""), 1) << "a pod's cgroup, and the node's";
  EXPECT_THAT(refusal(reply(counter(app + R"(,"cpu":"cpu00")"))), HasSubstr("sum without (cpu)"));
}

using UsageFiles = CommandLineTest;

TEST_F(UsageFiles, NamesFromAFileStayTextAndInsideTheFolder) {
  must(write_file(files / "a.json", reply(counter(R"(,"pod":"=x\u001b[2J","container":"b")") + ',' +
                                          counter(R"(,"pod":"../../y","container":"</script>")"))));
  const Finished finished = na({"replay", "a.json", "--decisions", "out", "-o", "html"});
  EXPECT_THAT(finished.out, HasSubstr("\\u003c/script>"));
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(files / "out/a.json")), 2);
}

TEST_F(UsageFiles, ALargeOneIsRefusedUnread) {
  must(write_file(files / "big.csv", "timestamp,cpu\n"));
  std::filesystem::resize_file(files / "big.csv", 64 * kGi);
  EXPECT_THAT(na({"replay", "big.csv"}).err, HasSubstr("larger than 128 MiB"));
}

}  // namespace
}  // namespace na::test
