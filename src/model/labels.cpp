#include "model/labels.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace na::model {

std::optional<LabelSet> LabelSet::parse(std::string_view text) {
  const auto is_valid = [](std::string_view word, std::string_view punctuation) {
    return std::ranges::all_of(word, [&](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.contains(c);
    });
  };
  // Sorted, so that one selector has one name.
  std::map<std::string_view, std::string_view> sorted;
  for (const std::string_view entry : split(text, ',')) {
    const std::vector<std::string_view> parts = split(entry, '=');
    if (parts.size() != 2 || parts[0].empty() || !is_valid(parts[0], "-_./") ||
        !is_valid(parts[1], "-_.") || !sorted.emplace(parts[0], parts[1]).second)
      return std::nullopt;
  }
  LabelSet labels;
  for (const auto& [key, value] : sorted) labels.add(key, value);
  return labels;
}

std::vector<std::pair<std::string_view, std::string_view>> LabelSet::entries() const {
  std::vector<std::pair<std::string_view, std::string_view>> all;
  for (const std::string_view entry : split(text_, ',')) {
    if (const size_t at = entry.find('='); at != std::string_view::npos)
      all.emplace_back(entry.substr(0, at), entry.substr(at + 1));
  }
  return all;
}

bool LabelSet::has_all(const LabelSet& wanted) const {
  return std::ranges::all_of(wanted.entries(),
                             [&](const auto& label) { return find(label.first) == label.second; });
}

}  // namespace na::model
