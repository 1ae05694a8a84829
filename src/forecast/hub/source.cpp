#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "forecast/hub/pull.h"

namespace na::hub {
namespace {

bool is_plain_word(std::string_view word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  return !word.empty() && !word.starts_with('.') && std::ranges::all_of(word, plain);
}

}  // namespace

Result<Source> Source::named(std::string_view name) {
  const auto words = split(name, '/');
  if (words.size() != 2 || !std::ranges::all_of(words, is_plain_word)) {
    return fail("{} is not a model's name, such as {}", excerpt(name), kDefaultModel);
  }
  // The hub ignores case, so a capital letter must not lose the pin.
  const std::string lower = lower_case(name);
  if (lower == kDefaultModel) {
    return Source{lower, "ddec01313e50b6bc58ebaa92ede81bc24a3d9f9a",
                  "492290ae82bb89f9769e3479ce90b3179de1f33e600c34daa0352531538b23cd"};
  }
  if (lower == "amazon/chronos-2") {
    return Source{lower, "29ec3766d36d6f73f0696f85560a422f50e8498c",
                  "ddcda3c7508bf2528087723e98a20707cc04b7f370ae275a9fd88078ddba4f42"};
  }
  return Source{.name = std::string(name)};
}

}  // namespace na::hub
