#include "forecast/neural.h"

#include "forecast/chronos/model_clients.h"
#include "support/command_line.h"
#include "support/traces.h"

namespace na::test {
namespace {

using forecast::Answer;
using forecast::ForecastRequest;
using model::Resource;

/// Answers at once, with a function of time.
struct ScriptedOracle final : forecast::ModelClient {
  std::string_view name() const override { return "scripted"; }

  void ask(const std::shared_ptr<forecast::Mailbox>& mailbox, double how_urgent,
           const std::function<ForecastRequest()>& write) override {
    urgency = how_urgent;
    last = write();
    ++asked;
    if (silent) return;
    Answer answer{last.ends_at, last.resolution};
    for (int i = 0; high && i < last.steps; ++i)
      answer.high.push_back(high(last.ends_at + i * last.resolution));
    mailbox->put(high ? Result<Answer>(answer) : fail("out of order"));
  }

  std::function<double(Instant)> high;
  bool silent = false;
  ForecastRequest last;
  double urgency = 0;
  int asked = 0;
};

class Neural : public testing::Test {
 protected:
  double feed(forecast::Forecaster& forecaster, size_t rows) {
    double peak = 0;
    for (const size_t end = fed + rows; fed < end; ++fed) {
      series.add(trace.rows.at(fed).at, trace.rows.at(fed).usage.cpu, 1min);
      peak = forecaster.advance(series, 5min);
    }
    return peak;
  }

  history::Trace trace =
      generated(5 * kDay, 5min, [noise = Noise(0.5)](Duration) mutable { return 1000 * noise(); });
  history::Series series{Resource::kCpu};
  size_t fed = 0;
  ScriptedOracle model_client;
  forecast::Neural automatic{model_client, Resource::kCpu, false};
  forecast::Neural forced{model_client, Resource::kCpu, true};
};

TEST_F(Neural, AutoGoesOverToAModelThatProvesBetter) {
  model_client.high = [&](Instant at) { return trace.rows.at((at - kMonday) / 5min).usage.cpu; };
  feed(automatic, 40);
  EXPECT_EQ(automatic.name(), "builtin");
  const double peak = feed(automatic, 600);
  EXPECT_EQ(automatic.name(), "scripted");
  EXPECT_DOUBLE_EQ(peak, std::max(trace.rows.at(fed).usage.cpu, series.sustained()));
}

TEST_F(Neural, AutoIgnoresAWorseModelAltogether) {
  model_client.high = [](Instant) { return 1; };
  forecast::Builtin builtin;
  while (fed < 600) {
    const double peak = feed(automatic, 1);
    ASSERT_EQ(peak, builtin.advance(series, 5min));
  }
  EXPECT_NEAR(model_client.asked, 195, 5) << "once a quarter of an hour";
}

TEST_F(Neural, AFailedOrLateAnswerLeavesTheBuiltinForecaster) {
  feed(forced, 40);
  EXPECT_EQ(forced.name(), "builtin");
  EXPECT_EQ(forced.failure(), "out of order");
  model_client.high = [](Instant) { return 1e200; };
  EXPECT_LE(feed(forced, 3), 1.5 * history::decode(series.record()));
  EXPECT_EQ(forced.name(), "scripted");
  EXPECT_EQ(forced.failure(), "");
  model_client.silent = true;
  feed(forced, 5);
  const double urgency = model_client.urgency;
  feed(forced, 15);
  EXPECT_EQ(forced.name(), "builtin");
  EXPECT_GT(model_client.urgency, urgency) << "waiting makes a question more urgent";
}

TEST_F(Neural, AnAnswerThatComesWhileAskingBetweenStepsIsUsedAtOnce) {
  model_client.silent = true;
  feed(forced, 40);
  ASSERT_EQ(forced.revise(series, 5min), std::nullopt);
  model_client.silent = false;
  model_client.high = [&](Instant) { return 1.2 * history::decode(series.record()); };
  EXPECT_EQ(forced.revise(series, 5min), model_client.high(series.now()));
  EXPECT_EQ(forced.name(), "scripted");
}

TEST_F(Neural, TheContextReachesPastADayAndKeepsItsGaps) {
  trace.rows.erase(trace.rows.begin() + 590, trace.rows.begin() + 593);
  feed(forced, 600);
  const ForecastRequest question = forecast::question_about(series, Resource::kCpu, 12min);
  EXPECT_GT(std::ssize(question.context) * question.resolution, kDay);
  EXPECT_EQ(std::ranges::count_if(question.context, history::is_gap), 3);
  EXPECT_NEAR(question.context.back(), series.ago(0), 1e-3 * series.ago(0));
}

TEST(WaitingRoom, KeepsAndServesTheMostUrgent) {
  chronos::WaitingRoom room(3);
  const auto twice = std::make_shared<forecast::Mailbox>();
  room.admit(twice, 9, [] { return ForecastRequest{.steps = 16}; });
  room.admit(twice, 4, [] { return ForecastRequest{.steps = 16}; });
  for (const auto& [urgency, steps] : {std::pair{1, 16}, {3, 32}, {2, 16}, {0, 16}}) {
    room.admit(std::make_shared<forecast::Mailbox>(), urgency,
               [&] { return ForecastRequest{.steps = steps}; });
  }
  const auto with_urgency = [](double value) {
    return testing::Field(&chronos::WaitingRoom::Entry::urgency, value);
  };
  EXPECT_THAT(room.take_batch(8), ElementsAre(with_urgency(4), with_urgency(2)));
  EXPECT_THAT(room.take_batch(8), ElementsAre(with_urgency(3)));
  EXPECT_TRUE(room.empty());
}

TEST(Budget, RestMakesUpTheAverage) {
  EXPECT_EQ(chronos::rest_after(100ms, 1, 0.25), 300ms);
  EXPECT_EQ(chronos::rest_after(300ms, 2, 1.5), 100ms);
  EXPECT_EQ(chronos::rest_after(300ms, 2, 4), 0ms);
}

using ModelCommands = CommandLineTest;

TEST_F(ModelCommands, ForecastGivesTheModelsOwnAnswerForTheRawSamples) {
  const std::string tiny = sandbox::source_file("tests/data/chronos/tiny");
  history::Trace trace =
      generated(100min, 1min, [noise = Noise(0.3)](Duration) mutable { return 1000 * noise(); });
  chronos::Series cores;
  for (const auto& row : trace.rows) cores.push_back(row.usage.cpu / 1e3);
  trace.rows.erase(trace.rows.begin() + 90);
  trace.rows[80].usage.cpu = cores[80] = cores[90] = history::kGap;
  save("api.csv", trace);
  const chronos::Model model = must(chronos::Model::load(tiny, {.context_length = 40}));
  const chronos::Quantiles expected = must(must(model.predict({&cores, 1}, 20)).front());

  const Finished finished =
      na({"forecast", "api.csv", "--horizon=20", "--context-length=40", "-o", "json"},
         "MODEL_PATH=" + tiny);
  const json::Document answer = must(json::Document::parse(finished.out));
  const auto quantiles = answer["series"].items().at(0)["quantiles"].members();
  ASSERT_EQ(quantiles.size(), model.levels().size());
  EXPECT_EQ(quantiles.back().first, "0.99");
  EXPECT_NEAR(*quantiles.back().second.items().at(19).number(), expected.back().at(19), 1e-5);
}

TEST_F(ModelCommands, ABadModelStopsTheStartWithItsCause) {
  std::filesystem::copy(sandbox::source_file("tests/data/chronos/tiny"), files / "model");
  std::filesystem::resize_file(files / "model/model.safetensors", 50'000);
  const Finished finished = na({"run", "--model-path=model"});
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.err, testing::ContainsRegex("cannot load the model: .*model.safetensors"));
  save("api.csv", generated(20min, 1min, [](Duration) { return 1; }));
  EXPECT_THAT(na({"replay", "api.csv", "--model=Chronos2"}).err, HasSubstr("model pull"));
}

}  // namespace
}  // namespace na::test
