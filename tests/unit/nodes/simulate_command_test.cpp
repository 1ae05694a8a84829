#include "base/text.h"
#include "support/command_line.h"
#include "support/traces.h"

namespace na::test {
namespace {

class SimulateCommand : public CommandLineTest {
 protected:
  SimulateCommand() {
    for (const unsigned seed : {1, 2}) {
      Noise noise(0.1, seed);
      save(fmt::format("usage/s{}.csv", seed),
           generated(3 * kDay, 5min, [&](Duration) { return 500 * noise(); }));
    }
  }

  Finished simulate(std::vector<std::string> flags) const {
    flags.insert(flags.begin(),
                 {"simulate", "usage", "--replicas=8", "--template-cpu=2", "--node-cpu=8"});
    return na(flags);
  }
};

TEST_F(SimulateCommand, CountsNodesForEachRuleAndWritesOurPlacements) {
  const Finished finished = simulate({"-o", "json", "--tune-vpa", "--placements", "out/p.csv"});
  ASSERT_EQ(finished.exit_code, 0) << finished.err;
  const json::Document report = must(json::Document::parse(finished.out));
  EXPECT_EQ(report["rules"]["templates"]["nodeHours"].number(), 4 * 36);
  for (const char* rule : {"ours", "vpa", "krr"})
    EXPECT_EQ(report["rules"][rule]["nodes"].number(), 2) << rule;
  EXPECT_NEAR(*report["rules"]["ours"]["cpu"]["paid"].number(), 2, 0.05);
  EXPECT_EQ(report["tunedVpa"]["atPromise"]["oursOverIt"].number(), 1);

  const std::string placements = must(read_file(files / "out/p.csv"));
  const std::vector<std::string_view> rows = split(placements, '\n');
  EXPECT_EQ(rows.at(0), "timestamp,series,replica,node,cpu_request,memory_request");
  EXPECT_EQ(rows.at(1), "1767571200,s1,0,node-1,2,1073741824");
  EXPECT_EQ(rows.at(16), "1767571200,s2,7,node-4,2,1073741824");
  EXPECT_GE(parse_integer(split(rows.at(17), ',').front()), 1767571200 + 86400)
      << "nothing is cut on the first day";
  EXPECT_THAT(simulate({}).out, testing::ContainsRegex("templates +144 +4.0 "));
}

TEST_F(SimulateCommand, SeriesOfOtherDaysAndStepsArePutOnOneClock) {
  history::Trace later = generated(3 * kDay, 1min, [](Duration) { return 100; });
  for (auto& row : later.rows) row.at += 40 * kDay;
  save("usage/later.csv", later);
  const Finished finished = simulate({"--rules=templates"});
  EXPECT_THAT(finished.out, HasSubstr("24 pods of 3 workloads for 72h in steps of 5m"));
  EXPECT_THAT(finished.err, HasSubstr("moved by whole days"));
}

TEST_F(SimulateCommand, BadInputNamesItsCause) {
  EXPECT_THAT(simulate({"--template-cpu=9"}).err,
              HasSubstr("--template-cpu 9 is more than --node-cpu 8"));
  EXPECT_THAT(simulate({"--strategy=Evict"}).err, HasSubstr("InPlaceOrMove"));
  EXPECT_THAT(simulate({"--rules=vpa", "--tune-vpa"}).err, HasSubstr("--rules must include ours"));
  const std::string before = must(read_file(files / "usage/s1.csv"));
  EXPECT_THAT(simulate({"--placements=usage/s1.csv"}).err, HasSubstr("would overwrite"));
  EXPECT_EQ(must(read_file(files / "usage/s1.csv")), before);
  save("usage/brief.csv", generated(1h, 5min, [](Duration) { return 100; }));
  const Finished brief = simulate({});
  EXPECT_EQ(brief.exit_code, 1);
  EXPECT_THAT(brief.err, HasSubstr("a simulation needs 32; the shortest is \"brief\""));
}

TEST_F(SimulateCommand, ASeriesWithoutSamplesIsNotTakenForAnIdleWorkload) {
  std::string rows = "timestamp,cpu\n";
  for (int step = 0; step < 864; ++step) rows += fmt::format("{},\n", 1767571200 + 300 * step);
  must(write_file(files / "usage/blank.csv", rows));
  const Finished finished = simulate({});
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.err, HasSubstr("\"blank\" has no usage"));
}

TEST_F(SimulateCommand, ReplayTunesVpaTooAndSaysWhatItAssumes) {
  const json::Document report =
      must(json::Document::parse(na({"replay", "usage", "--tune-vpa", "-o", "json"}).out));
  EXPECT_NEAR(*report["sets"].items().at(0)["tunedVpa"]["reserved"].number(), 1.28, 0.08);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("whose node always has room"));
}

}  // namespace
}  // namespace na::test
