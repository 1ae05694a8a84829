#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace na::model {

/// An object's labels in one string, since thousands of workloads have them.
class LabelSet {
 public:
  /// From "a=1,b=2". Nothing unless that is one or more labels that Kubernetes would take.
  static std::optional<LabelSet> parse(std::string_view text);

  void add(std::string_view key, std::string_view value) {
    text_.append(key).append("=").append(value).append(",");
  }

  std::optional<std::string_view> find(std::string_view key) const {
    for (std::string_view rest = text_; !rest.empty(); rest.remove_prefix(rest.find(',') + 1)) {
      if (rest.substr(0, rest.find('=')) == key)
        return rest.substr(key.size() + 1, rest.find(',') - key.size() - 1);
    }
    return std::nullopt;
  }

  /// In the order in which they were added.
  std::vector<std::pair<std::string_view, std::string_view>> entries() const;
  bool has_all(const LabelSet& wanted) const;
  /// "a=1,b=2".
  std::string_view text() const { return std::string_view(text_).substr(0, text_.size() - 1); }

  auto operator<=>(const LabelSet&) const = default;
  void archive(auto& archive) { archive(text_); }

 private:
  std::string text_;  ///< Kubernetes allows neither = nor , in a label.
};

/// What a policy needs to know of a workload or a namespace.
struct PolicyMetadata {
  LabelSet labels;
  bool opted_out = false;
  bool deleting = false;
};

}  // namespace na::model
