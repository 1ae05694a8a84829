#include "json/yaml_text.h"

#include "support/results.h"

namespace na::test {
namespace {

/// The text with `a.b.c` of its last document set to 5m, or the error.
std::string with_value_set(const std::string& text) {
  json::YamlText yaml = must(json::YamlText::parse(text));
  const size_t last = std::max<size_t>(yaml.documents().size(), 1) - 1;
  const Result<> set = yaml.set({last, "a", "b", "c"}, "5m");
  if (!set) {
    EXPECT_EQ(yaml.text(), text);
  }
  return set ? yaml.text() : set.error().message;
}

TEST(YamlText, ChangesOnlyTheValue) {
  for (const auto& [before, after] : std::initializer_list<std::pair<const char*, const char*>>{
           {"a:\n  b:\n    c:   1  # why\n\n# end\n", "a:\n  b:\n    c:   5m  # why\n\n# end\n"},
           {"a: {b: {c: \"1\"}}", "a: {b: {c: \"5m\"}}"},
           {"a: {b: {c: '1'}}", "a: {b: {c: '5m'}}"},
           {"# größe ☃\nx: é\na: {b: {c: 1}}\n", "# größe ☃\nx: é\na: {b: {c: 5m}}\n"},
           {"\xEF\xBB\xBF"
            "a: {b: {c: 1}}\n",
            "\xEF\xBB\xBF"
            "a: {b: {c: 5m}}\n"},
           {"---\n---\na: 1\n---\na:\n  b:\n    c:\n",
            "---\n---\na: 1\n---\na:\n  b:\n    c: 5m\n"},
           {"a: &unused\n  b: {c: 1}\n", "a: &unused\n  b: {c: 5m}\n"}})
    EXPECT_EQ(with_value_set(before), after);
}

TEST(YamlText, AddsWhatIsMissingInTheStyleAroundIt) {
  for (const auto& [before, after] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "a:\n  b:\n    c: 5m\n"},
           {"# nothing yet", "# nothing yet\na:\n  b:\n    c: 5m\n"},
           {"---\n", "---\na:\n  b:\n    c: 5m\n"},
           {"{}", "a:\n  b:\n    c: 5m\n"},
           {"a:\n    x: 1 # one\n\n# z\nz: 2\n",
            "a:\n    x: 1 # one\n    b:\n        c: 5m\n\n# z\nz: 2\n"},
           {"a: {} # none\n  # b: 1\nz: 2\n", "a: # none\n  b:\n    c: 5m\n  # b: 1\nz: 2\n"},
           {"a:\nz: 2", "a:\n  b:\n    c: 5m\nz: 2"},
           {"a: null\r\nz: 2\r\n", "a:\r\n  b:\r\n    c: 5m\r\nz: 2\r\n"},
           {"a:\n  x:\n  - 1\n  - [2,\n     3]\n",
            "a:\n  x:\n  - 1\n  - [2,\n     3]\n  b:\n    c: 5m\n"},
           {"a:\n  x: |\n    text\nz: 2\n", "a:\n  x: |\n    text\n  b:\n    c: 5m\nz: 2\n"},
           {"a: {x: 1}", "a: {x: 1, b: {c: 5m}}"},
           {"{a: {}}", "{a: {b: {c: 5m}}}"}})
    EXPECT_EQ(with_value_set(before), after);
}

TEST(YamlText, RefusesWhatWouldChangeOtherValues) {
  using testing::HasSubstr;
  EXPECT_THAT(with_value_set("a:\n  b: &x {c: 1}\nz: *x\n"), HasSubstr(".a.b is shared"));
  EXPECT_THAT(with_value_set("z: &x {c: 1}\na:\n  b: *x\n"), HasSubstr(".a.b is shared"));
  EXPECT_THAT(with_value_set("z: &x {b: {d: 1}}\na:\n  <<: *x\n"), HasSubstr("merged"));
  EXPECT_THAT(with_value_set("a: {b: {c: !!str 1}}"), HasSubstr("would be lost"));
  EXPECT_THAT(with_value_set("a: [1]"), HasSubstr(".a is not a map"));
  EXPECT_THAT(with_value_set("a: {b: {c: {d: 1}}}"), HasSubstr("not a single value"));
  EXPECT_THAT(with_value_set("a:\n  x: |\n    text"), HasSubstr("without changing other values"));
  EXPECT_THAT(json::YamlText::parse("a: 1\n b: 2").error().message, HasSubstr("line 2"));
}

}  // namespace
}  // namespace na::test
