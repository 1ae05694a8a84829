#include "forecast/hub/pull.h"

#include "forecast/hub/file.h"
#include "unit/hub/fake_hub.h"

namespace na::hub::fixtures {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_F(HubPull, FetchesAndVerifiesBothFiles) {
  Progress last;
  options.on_progress = [&](const Progress& progress) {
    if (progress.file == "model.safetensors") last = progress;
  };
  const auto files = must(run());
  expect_checkpoint();
  EXPECT_EQ(files.at(0).size, weights.size());
  EXPECT_EQ(files.at(0).verified, Verified::kHubChecksum);
  EXPECT_EQ(files.at(1).verified, Verified::kHubChecksum);
  EXPECT_EQ(last.done, weights.size());
  EXPECT_EQ(last.total, weights.size());
}

TEST_F(HubPull, KeepsWhatIsRightAndMendsWhatIsNot) {
  must(run());
  must(write_file(folder / "config.json", "spoilt"));
  const auto files = must(run());
  EXPECT_TRUE(files.at(0).already_there);
  EXPECT_FALSE(files.at(1).already_there);
  EXPECT_THAT(ranges, ElementsAre(""));
  expect_checkpoint();
}

TEST_F(HubPull, PublishesNothingUnlessEverythingIsVerified) {
  must(write_file(folder / "model.safetensors", "old"));
  config = "tampered";
  EXPECT_THAT(error_of(run()), HasSubstr("config.json arrived with the checksum"));
  EXPECT_EQ(must(read_file(folder / "model.safetensors")), "old");
  EXPECT_FALSE(std::filesystem::exists(folder / "config.json"));
}

TEST_F(HubPull, DiscardsWeightsWithTheWrongChecksum) {
  storage = [&](const auto&) { return http::Response{.body = std::string(weights.size(), '?')}; };
  EXPECT_THAT(error_of(run()), HasSubstr("not " + sha256(weights)));
  EXPECT_THAT(listing(), IsEmpty());
}

TEST_F(HubPull, RefusesMoreBytesThanPromised) {
  storage = [&](const auto&) { return http::Response{.body = weights + "more"}; };
  EXPECT_THAT(error_of(run()), HasSubstr(fmt::format("more than {} bytes", weights.size())));
}

TEST_F(HubPull, PrefersThePinnedRevisionAndFallsBackToMain) {
  source = {"some/model", "abc123", sha256(weights)};
  for (const char* served : {"abc123", "main"}) {
    revision = served;
    EXPECT_EQ(must(run()).at(0).verified, Verified::kPinnedChecksum) << served;
    expect_checkpoint();
  }
}

TEST_F(HubPull, RefusesWeightsOtherThanThePinnedOnes) {
  source.weights_sha256 = sha256("other");
  EXPECT_THAT(error_of(run()), HasSubstr("not the pinned " + sha256("other")));
  EXPECT_THAT(ranges, IsEmpty());
  offers_checksums = false;
  EXPECT_THAT(error_of(run()), HasSubstr("arrived with the checksum " + sha256(weights)));
  EXPECT_THAT(listing(), IsEmpty());
}

TEST_F(HubPull, SaysWhenNothingCouldBeVerified) {
  offers_checksums = false;
  EXPECT_EQ(must(run()).at(0).verified, Verified::kNo);
  expect_checkpoint();
}

TEST_F(HubPull, VerifiesARenamedModel) {
  source.name = "old/model";
  options.endpoint += "/";
  EXPECT_EQ(must(run()).at(0).verified, Verified::kHubChecksum);
  expect_checkpoint();
}

TEST_F(HubPull, CopesWithAServerThatKnowsOnlyGet) {
  answers_head = false;
  EXPECT_EQ(must(run()).at(1).verified, Verified::kHubChecksum);
  expect_checkpoint();
}

TEST_F(HubPull, RefusesAnEndpointThatIsNotAUrl) {
  options.endpoint = "mirror";
  EXPECT_THAT(error_of(run()), HasSubstr("the hub's endpoint"));
}

TEST_F(HubPull, ExplainsAMissingModel) {
  source.name = "no/such";
  EXPECT_THAT(error_of(run()), HasSubstr("answered 404: the model does not exist there"));
  EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST_F(HubPull, SendsTheToken) {
  authorization = "Bearer secret";
  EXPECT_THAT(error_of(run()), HasSubstr("answered 401"));
  options.token = "secret";
  must(run());
  expect_checkpoint();
}

TEST_F(HubPull, RefusesAFolderThatAnotherDownloadHolds) {
  const File locked = must(File::lock_folder(folder));
  EXPECT_THAT(error_of(run()), HasSubstr("another download"));
}

TEST(HubSource, PinsTheOfficialModelsOnly) {
  for (const auto name : {kDefaultModel, std::string_view("Amazon/Chronos-2")}) {
    EXPECT_THAT(must(Source::named(name)).revision, testing::SizeIs(40));
    EXPECT_THAT(must(Source::named(name)).weights_sha256, testing::SizeIs(64));
  }
  EXPECT_EQ(must(Source::named("me/tuned_v1.2")).revision, "main");
  EXPECT_EQ(must(Source::named("me/tuned_v1.2")).weights_sha256, "");
}

TEST(HubSource, RefusesWhatIsNotAName) {
  for (const char* name : {"", "chronos", "a/b/c", "../b", "a/", "a/b?c", "a/b c"}) {
    EXPECT_THAT(error_of(Source::named(name)), HasSubstr("is not a model's name")) << name;
  }
}

TEST(HubChecksum, KnowsItsTags) {
  const std::string abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  EXPECT_EQ(sha256("abc"), abc);
  EXPECT_EQ(Checksum::from_etag("W/\"" + abc + "\""), Checksum{abc});
  EXPECT_EQ(Checksum::from_etag("\"5f3a-12\""), std::nullopt);
  EXPECT_EQ(Checksum::from_etag(std::string(64, '/')), std::nullopt);
}

}  // namespace
}  // namespace na::hub::fixtures
