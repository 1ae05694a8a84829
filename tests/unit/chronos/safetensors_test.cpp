#include "forecast/chronos/safetensors.h"

#include <sys/stat.h>

#include "unit/chronos/fixtures.h"

namespace na::chronos::fixtures {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kHeader = R"({"__metadata__": {"format": "pt"},
  "b": {"dtype": "F32", "shape": [2, 1], "data_offsets": [4, 12]},
  "a": {"dtype": "F32", "shape": [], "data_offsets": [0, 4]}})";

std::string file_with(const std::string& header) {
  const Tensor<std::int64_t> size{{}, {std::ssize(header)}};
  const Tensor<float> values{{3}, {1.5F, 2, -3}};
  return fmt::format("{}{}{}", size.bytes(), header, values.bytes());
}

class ChronosSafetensors : public testing::Test {
 protected:
  Result<Safetensors> open(std::string_view bytes) const {
    must(write_file(path, bytes));
    return Safetensors::open(path);
  }

  std::string error_replacing(std::string_view old, std::string_view with) const {
    return error_of(open(file_with(replaced(kHeader, old, with))));
  }

  Scratch folder;
  std::filesystem::path path = folder / "weights";
};

TEST_F(ChronosSafetensors, ReadsTensors) {
  Safetensors file = must(open(file_with(kHeader)));
  EXPECT_THAT(must(file.read("b", {2, 1})).values, ElementsAre(2, -3));
  EXPECT_THAT(must(file.read("a", {})).values, ElementsAre(1.5));
  EXPECT_EQ(error_of(file.read("c", {})), "the tensor c is missing");
  EXPECT_EQ(error_of(file.read("b", {1, 2})),
            "b has the shape [2, 1], but the config implies [1, 2]");
}

TEST_F(ChronosSafetensors, RefusesToReadOtherTypes) {
  Safetensors file = must(open(file_with(replaced(kHeader, "F32", "BF16"))));
  EXPECT_EQ(error_of(file.read("b", {2, 1})), R"(b has the type "BF16"; only F32 is supported)");
}

TEST_F(ChronosSafetensors, NoticesTruncationAtEveryByte) {
  const std::string whole = file_with(kHeader);
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(error_of(open(whole.substr(0, size))), testing::StartsWith("truncated")) << size;
  }
}

TEST_F(ChronosSafetensors, RefusesOversizedFiles) {
  EXPECT_THAT(error_of(open(file_with(kHeader) + "x")), HasSubstr("oversized: it has"));
  std::filesystem::resize_file(path, 5ULL << 30U);  // Sparse.
  EXPECT_EQ(error_of(Safetensors::open(path)), "oversized: the limit is 4 GiB");
}

TEST_F(ChronosSafetensors, RecognisesWhatIsNotSafetensors) {
  EXPECT_THAT(error_of(open("<html>Not found</html>")), HasSubstr("not safetensors"));
  EXPECT_THAT(error_of(open("version 1\noid sha256:00\nsize 4\n")), HasSubstr("git lfs pull"));
  EXPECT_THAT(error_of(open(file_with("[]"))), HasSubstr("not a JSON object"));
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(error_of(Safetensors::open(folder / "pipe")), HasSubstr("cannot be read"));
}

TEST_F(ChronosSafetensors, RefusesCorruptHeaders) {
  EXPECT_THAT(error_replacing("}}", "}"), HasSubstr("corrupt header: not valid JSON"));
  EXPECT_THAT(error_replacing("[2, 1]", "[3, 1]"), HasSubstr("does not match its 8 bytes"));
  EXPECT_THAT(error_replacing("[2, 1]", "[-2, -1]"), HasSubstr("shape holds -2"));
  EXPECT_THAT(error_replacing("[2, 1]", "[4294967296, 4294967296]"), HasSubstr("does not match"));
  EXPECT_THAT(error_replacing("[4, 12]", "[12, 4]"), HasSubstr("not a range"));
  EXPECT_THAT(error_replacing("[4, 12]", "[0, 8]"), HasSubstr("overlap"));
  EXPECT_THAT(error_replacing("[4, 12]", "[8, 16]"), HasSubstr("hole"));
  EXPECT_THAT(error_replacing("\"a\"", "\"b\""), HasSubstr("appears twice"));
}

}  // namespace
}  // namespace na::chronos::fixtures
