// What `replay` and `forecast` make of files in other layouts, and of faults in them.

#include <map>

#include <fmt/ranges.h>

#include "base/text.h"
#include "support/command_line.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::kMi;
using testing::AllOf;
using testing::ContainsRegex;
using Arguments = std::vector<std::string>;
using Medians = std::map<std::string, double>;

constexpr std::int64_t kStart = 1'767'571'200;

/// `row` once a minute, with {0} for the Unix time, {1} for five seconds later, {2} for the time in
/// milliseconds, {3} for the hour and {4} for the minute.
std::string minutes(std::string_view row, int count = 60) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    const std::int64_t at = kStart + 60L * i;
    text += fmt::format(fmt::runtime(row), at, at + 5, at * 1000, i / 60, i % 60) + '\n';
  }
  return text;
}

class ReplayFiles : public CommandLineTest {
 protected:
  Finished on(const std::string& command, const std::string& text, Arguments flags = {}) const {
    must(write_file(files / "a.csv", text));
    flags.insert(flags.begin(), {command, "a.csv"});
    return na(flags);
  }

  /// The median forecast of each "series resource", which for constant usage is that usage.
  Medians read(const std::string& text, Arguments flags = {}) const {
    flags.emplace_back("-ojson");
    const Finished finished = on("forecast", text, flags);
    EXPECT_EQ(finished.exit_code, 0) << finished.err;
    const json::Document answer = must(json::Document::parse(finished.out));
    Medians medians;
    for (const json::View series : answer["series"].items()) {
      EXPECT_EQ(series["stepSeconds"].number(), 60);
      EXPECT_NEAR(*series["start"].number(), kStart + 3600, 5);
      medians[series["name"].string() + ' ' + series["resource"].string()] =
          *series["quantiles"]["0.5"].items().at(0).number();
    }
    return medians;
  }

  std::string refusal(const std::string& text, const Arguments& flags = {}) const {
    const Finished finished = on("replay", text, flags);
    EXPECT_EQ(finished.exit_code, 1) << finished.out;
    return finished.err;
  }
};

TEST_F(ReplayFiles, RowsThatNameTheirPodGiveASeriesForEach) {
  const Medians both{{"api cpu", 2}, {"web cpu", 0.25}};
  for (const std::string column : {"pod", "Pod Name", "container", "instance", "tenant"})
    EXPECT_EQ(read(column + ",timestamp,cpu\n" + minutes("api,{0},2\nweb,{1},0.25")), both)
        << column;
  EXPECT_EQ(read("host,time,cpu\n" + minutes("api,{0},2") + minutes("web,{0},0.25")), both);
  EXPECT_EQ(read("Series;Time;Value\n" + minutes("api;{0};2") + minutes("web;{1};0,25"),
                 {"--cpu-column=Value"}),
            both);
  EXPECT_EQ(read("time,container,pod,namespace,node,cpu\n" +
                 minutes("{0},app,api,dev,n1,2\n{0},app,api,prod,n2,0.25")),
            (Medians{{"dev/api/app cpu", 2}, {"prod/api/app cpu", 0.25}}));

  const std::string numbered = "time,slot,cpu\n" + minutes("{0},1,2\n{0},2,0.25");
  EXPECT_THAT(refusal(numbered), HasSubstr("--name-column"));
  EXPECT_EQ(read(numbered, {"--name-column=slot"}), (Medians{{"1 cpu", 2}, {"2 cpu", 0.25}}));
}

TEST_F(ReplayFiles, OtherColumnsDoNotSplitASeries) {
  const Medians one{{"a cpu", 2}};
  EXPECT_EQ(read("time,pod,id,minute,note,cpu\n" + minutes("{0},api,{0},{4},n{4},2")), one);
  EXPECT_EQ(read("time,pod,cpu\n" + minutes("{0},api-{4},2"), {"--name-column=none"}), one);
}

TEST_F(ReplayFiles, SeriesWithoutNamesAreNotMerged) {
  EXPECT_THAT(refusal("time,cpu\n" + minutes("{0},2") + minutes("{1},0.25")),
              AllOf(HasSubstr("line 62: time starts again"), HasSubstr("--name-column")));
  EXPECT_THAT(refusal("time,cpu\n" + minutes("{0},2\n{1},0.25")), HasSubstr("in bunches"));
  EXPECT_EQ(read("time,cpu,memory\n" + minutes("{0},2,\n{1},,64Mi")),
            (Medians{{"a cpu", 2}, {"a memory", 64 * kMi}}));
}

TEST_F(ReplayFiles, ACpuCounterInATableIsTurnedIntoARate) {
  const std::string header = "time,pod,container_cpu_usage_seconds_total\n";
  EXPECT_EQ(read(header + minutes("{0},api,{0}\n{0},web,{4}0")).at("api cpu"), 1);
  std::string rates = header;
  for (int i = 0; i < 60; ++i) rates += fmt::format("{},api,0.{}\n", kStart + 60L * i, 1 + i % 2);
  EXPECT_THAT(refusal(rates), HasSubstr("--cpu-unit cores"));
}

TEST_F(ReplayFiles, ACounterUnderAnyNameIsReadAsOneOrRefused) {
  for (const std::string name :
       {"container.cpu.time", "kubernetes.io/container/cpu/core_usage_time"})
    EXPECT_EQ(read("time," + name + '\n' + minutes("{0},{0}")).at("a cpu"), 1) << name;
  const std::string unnamed = "time,cpu\n" + minutes("{0},{0}");
  EXPECT_THAT(refusal(unnamed), HasSubstr("--cpu-counter"));
  EXPECT_EQ(read(unnamed, {"--cpu-counter"}).at("a cpu"), 1);
  EXPECT_EQ(read("time,cpu\n" + minutes("{0},{2}"), {"--cpu-counter", "--cpu-unit=m"}).at("a cpu"),
            1);
}

TEST_F(ReplayFiles, ColumnsThatArePassedOverOrDoubtfulAreNamed) {
  const auto warning = [&](const std::string& header, const char* row) {
    return on("forecast", header + '\n' + minutes(row)).err;
  };
  EXPECT_THAT(warning("time,api cpu,rate-limit cpu,db cpu", "{0},1,1,1"),
              HasSubstr("\"rate-limit cpu\""));
  EXPECT_THAT(warning("time,CPUUtilization", "{0},10.5"), HasSubstr("may be a percentage"));
  EXPECT_THAT(warning("time,CPU(cores)", "{0},445"), HasSubstr("--cpu-unit"));
  EXPECT_THAT(warning("time,cpu jetson-nano", "{0},0.4"), HasSubstr("--cpu-unit"));
  EXPECT_EQ(warning("time,cpu,cpu_limit", "{0},0.4,1"), "");
}

TEST_F(ReplayFiles, ReadsKubectlTopAndDatadog) {
  EXPECT_EQ(read("TIME   NAME   CPU(cores)\n" + minutes(" {0}   api   250m  ")).at("a cpu"), 0.25);
  const std::string datadog =
      "query,time,value\n" + minutes(
                                 "avg:kubernetes.cpu.usage.total{{*}},{0},250000000\navg:"
                                 "kubernetes.memory.usage{{*}},{0},104857600");
  EXPECT_THAT(on("forecast", datadog).err,
              AllOf(HasSubstr("cpu.usage.total"), HasSubstr("--cpu-column")));
  EXPECT_EQ(read(datadog, {"--cpu-column=avg:kubernetes.cpu.usage.total{*}", "--cpu-unit=n"}),
            (Medians{{"a cpu", 0.25}, {"a memory", 100.0 * kMi}}));
}

TEST_F(ReplayFiles, AColumnForEachPodGivesASeriesForEach) {
  const std::string rows = minutes("{0},2,0.25");
  const Medians both{{"api-m cpu", 2}, {"nano-web cpu", 0.25}};
  EXPECT_THAT(refusal("Time,api-m,nano-web\n" + rows), HasSubstr("--cpu-column '*'"));
  EXPECT_EQ(read("Time,api-m,nano-web\n" + rows, {"--cpu-column=*"}), both);
  EXPECT_EQ(read("Time,api-m CPU,nano-web CPU\n" + rows), both);
  EXPECT_EQ(
      read("Time,\"cpu_usage{pod=\"\"api-m\"\"}\",\"cpu_usage{pod=\"\"nano-web\"\"}\"\n" + rows),
      both);
  EXPECT_EQ(read("time,api_cpu_m,api memory (MiB),db_cpu_m,db memory (GiB)\n" +
                 minutes("{0},250,64,500,1")),
            (Medians{{"api cpu", 0.25},
                     {"api memory", 64 * kMi},
                     {"db cpu", 0.5},
                     {"db memory", 1024 * kMi}}));
  EXPECT_THAT(refusal("time,cpu_user,cpu_system\n" + rows), HasSubstr("2 columns may be cpu"));
  EXPECT_THAT(on("replay", "time,cpu-burner,web\n" + rows).err,
              HasSubstr("only \"cpu-burner\" is read"));
  EXPECT_EQ(read("time,api cpu,db cpu,db memory\n" + minutes("{0},1,2,64Mi")),
            (Medians{{"api cpu", 1}, {"db cpu", 2}, {"db memory", 64 * kMi}}));
}

TEST_F(ReplayFiles, ARowForEachMetricIsReadByItsMetricAndUnit) {
  const std::string text =
      "time,pod,metric,value,unit\n" +
      minutes("{0},api,cpu,25,Percent\n{1},api,memory,64,MiB\n{0},api,network,7,B");
  EXPECT_EQ(read(text), (Medians{{"a cpu", 0.25}, {"a memory", 64 * kMi}}));
  EXPECT_THAT(on("replay", text).err, HasSubstr("passing over the rows of \"network\""));
}

TEST_F(ReplayFiles, AnImplausibleUnitIsAnErrorThatNamesItsFlag) {
  const std::string mebibytes = "timestamp,memory\n" + minutes("{0},1879.5");
  EXPECT_THAT(refusal(mebibytes), AllOf(HasSubstr("1879.5 bytes"), HasSubstr("--memory-unit")));
  EXPECT_EQ(read(mebibytes, {"--memory-unit=MiB"}), (Medians{{"a memory", 1879.5 * kMi}}));
  EXPECT_THAT(refusal("time,memory [MiB]\n" + minutes("{0},536870912")),
              HasSubstr("--memory-unit"));
  EXPECT_THAT(refusal("time,memory\n" + minutes("{0},512m")), HasSubstr("write Mi"));
  EXPECT_EQ(read("time,memory\n" + minutes("{0},409600")), (Medians{{"a memory", 409'600}}));

  for (const auto& [usage, unit] : {std::pair{"250", "m"}, {"250000000.0", "n"}}) {
    const std::string text = "time,cpu\n" + minutes(std::string("{0},") + usage);
    EXPECT_THAT(refusal(text), HasSubstr("--cpu-unit"));
    EXPECT_EQ(read(text, {"--cpu-unit", unit}), (Medians{{"a cpu", 0.25}}));
  }
  const Finished service = on("replay", "time,cpu\n" + minutes("{0},250.5"));
  EXPECT_EQ(service.exit_code, 0);
  EXPECT_THAT(service.err, ContainsRegex("warning: .*250.5 cores.*--cpu-unit"));
}

TEST_F(ReplayFiles, WhatCannotBeScoredIsSkippedWithItsReason) {
  must(write_file(files / "usage/good.csv", "time,cpu\n" + minutes("{0},1")));
  must(write_file(files / "usage/short.csv", "time,cpu\n" + minutes("{0},8", 3)));
  must(write_file(files / "usage/bad.csv", "time,cpu\n60,x\n"));
  must(write_file(files / "usage/unclear.csv", "a,b\n1,2\n"));
  const std::string page = na({"replay", "usage", "-ohtml"}).out;
  const size_t data = page.find("{\"title\"");
  const json::Document report =
      must(json::Document::parse(page.substr(data, page.find("</script>", data) - data)));
  ASSERT_EQ(report["containers"].items().size(), 1);
  EXPECT_EQ(report["containers"].items()[0]["workload"].text(), "good.csv");

  for (const std::string& shown :
       {report["skipped"].dump(), na({"replay", "usage"}).out,
        na({"replay", "usage", "-ojson"}).out, na({"replay", "usage", "-ocsv"}).err}) {
    EXPECT_THAT(shown,
                AllOf(ContainsRegex("short.csv.*3 samples of cpu"), HasSubstr("bad.csv: line 2"),
                      ContainsRegex("unclear.csv.*--time-column")));
  }
}

TEST_F(ReplayFiles, AStrayTimeIsNamedAndChangesNoFigure) {
  const std::string rows = minutes("{0},1.{4}");
  const std::string expected = on("replay", "time,cpu\n" + rows, {"-ocsv"}).out;
  for (const std::int64_t stray : {0L, kStart - 3L * 86'400, kStart + 365L * 86'400}) {
    const std::string text = fmt::format("time,cpu\n{}{},9\n", rows, stray);
    const Finished finished = on("replay", text, {"-ocsv", "--decisions=out"});
    EXPECT_EQ(finished.out, expected);
    EXPECT_THAT(finished.err, HasSubstr("line 62"));
    EXPECT_THAT(must(read_file(files / "out/a.csv")), HasSubstr(fmt::format("\n{},", stray)));
    EXPECT_THAT(on("replay", text, {"-ohtml"}).out, HasSubstr("line 62"));
    EXPECT_EQ(read(text), read("time,cpu\n" + rows));
  }
}

TEST_F(ReplayFiles, NothingIsScoredBeforeThereIsAForecast) {
  history::Trace late = generated(5 * kDay, 5min, [](Duration) { return 500; });
  for (history::Trace::Row& row : late.rows) {
    if (row.at < kMonday + 3 * kDay) row.usage.cpu = history::kGap;
  }
  save("late.csv", late);
  save("coarse.csv", generated(10 * kDay, 6h, [](Duration) { return 500; }));
  for (const char* file : {"late.csv", "coarse.csv"})
    EXPECT_THAT(na({"replay", file}).out, ContainsRegex("cpu +files +1 +ours +1...x +0.00%"))
        << file;
}

TEST_F(ReplayFiles, ReadsVictoriaMetricsExport) {
  const auto line = [](const char* metric, int from, int to, double first, double per_minute) {
    std::vector<std::string> values;
    std::vector<std::string> times;
    for (int i = from; i < to; ++i) {
      values.push_back(i == 20 ? "null" : fmt::format("{}", first + i * per_minute));
      times.push_back(std::to_string((kStart + 60L * i) * 1000));
    }
    return fmt::format(
        R"({{"metric":{{"__name__":"container_{}","pod":"api","container":"app"}},"values":[{}],"timestamps":[{}]}})"
        "\n",
        metric, fmt::join(values, ","), fmt::join(times, ","));
  };
  const std::string text = line("cpu_usage_seconds_total", 30, 60, 100, 30) +
                           line("memory_working_set_bytes", 0, 60, 64 * kMi, 0) +
                           line("memory_usage_bytes", 0, 60, 900 * kMi, 0) +
                           line("network_receive_bytes_total", 0, 60, 0, 1e6) +
                           line("cpu_usage_seconds_total", 0, 30, 100, 30);
  EXPECT_EQ(read(text), (Medians{{"api/app cpu", 0.5}, {"api/app memory", 64 * kMi}}));
  EXPECT_THAT(refusal(text + "{\"metric\":"), HasSubstr("line 6: is not valid JSON"));
}

TEST_F(ReplayFiles, AnyTimeColumnAndFormCanBeRead) {
  const Medians one{{"a cpu", 2}};
  EXPECT_EQ(read("interval_end,cpu\n" + minutes("{0},2")), one);
  const std::string two = "opened,closed,cpu\n" + minutes("1600000000,{0},2");
  EXPECT_THAT(refusal(two), HasSubstr("\"opened\", \"closed\"; choose one with --time-column"));
  EXPECT_EQ(read(two, {"--time-column=closed"}), one);

  for (const auto& [row, format] : {std::pair{"05/Jan/2026:01:{4:02}:00 +0100,2", "%d/%b/%Y:%T %z"},
                                    {"05/01/2026 00:{4:02}:00.000,2", "%d/%m/%Y %T"},
                                    {"2026010500{4:02},2", "%Y%m%d%H%M"}}) {
    const std::string text = "time,cpu\n" + minutes(row);
    EXPECT_THAT(refusal(text), HasSubstr("--time-format"));
    EXPECT_EQ(read(text, {"--time-format", format}), one) << format;
    EXPECT_THAT(refusal(text, {"--time-format=%H"}), HasSubstr("does not suit --time-format"));
  }
}

TEST_F(ReplayFiles, ControlAndBidiCharactersNeverReachTheTerminal) {
  const std::string name = "a\u009b\u202e\u202c\u2066\u2069\U000e0041\x7fz";
  const std::string text = "pod,time,cpu\n" + minutes(name + ",{0},2\nweb,{1},1");
  const std::string file = name + '/' + name + ".csv";
  must(write_file(files / file, text));
  must(write_file(files / (file + ".tsv"), "time\tcpu\n60\t" + name));
  for (const Arguments& arguments : std::vector<Arguments>{{"replay", name},
                                                           {"replay", name, "-ojson"},
                                                           {"replay", name, "-ocsv"},
                                                           {"replay", name, "-ohtml"},
                                                           {"replay", name, "--decisions", name},
                                                           {"forecast", file},
                                                           {"forecast", file, "-ojson"},
                                                           {"forecast", file, file}}) {
    const Finished finished = na(arguments);
    const std::string shown = finished.out + finished.err;
    EXPECT_TRUE(shown.contains("\\u202e")) << arguments.back();
    for (const char* hidden : {"\u009b", "\u202e\u202c", "\u2066\u2069", "\U000e0041", "\x7f"})
      EXPECT_FALSE(shown.contains(hidden)) << arguments.back();
  }
  EXPECT_TRUE(read(text).contains(name + " cpu")) << "JSON keeps the name as it is";
}

TEST_F(ReplayFiles, FineSamplesAreScoredByTheMeansThatThePromiseIsFor) {
  Noise noise(0.3);
  save("fine.csv", generated(6 * kDay, 15s, [&](Duration) { return 1000 * noise(); }));
  for (const char* step : {"--step=1m", "--step=15s"}) {
    const json::Document report =
        must(json::Document::parse(na({"replay", "fine.csv", "-ojson", step}).out));
    EXPECT_THAT(*report["series"].items().at(0)["rules"]["ours"]["short"].number(),
                AllOf(testing::Gt(0), testing::Lt(0.013)))
        << step;
  }
  EXPECT_THAT(na({"replay", "fine.csv"}).out, HasSubstr("by its mean over each 1m step"));
  for (const char* command : {"replay", "scan"})
    EXPECT_THAT(na({command, "--help"}).out, HasSubstr("mean usage over each --step"));
}

}  // namespace
}  // namespace na::test
