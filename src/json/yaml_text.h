#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/result.h"

namespace na::json {

/// A YAML file that can be edited without touching its comments, layout or other values.
class YamlText {
 public:
  struct Node {
    enum class Kind : std::uint8_t { kNull, kScalar, kAlias, kList, kMap };

    Kind kind{};
    std::string text;  ///< Of a scalar, or the anchor that an alias names.
    std::string anchor;
    bool flow = false;  ///< It is written in brackets or braces.
    size_t begin = 0;   ///< In bytes.
    size_t end = 0;
    std::vector<Node> keys;   ///< Of a map.
    std::vector<Node> items;  ///< Its values, or a list's.

    /// A null node for whatever is missing, so lookups can be chained. Aliases are not followed.
    const Node& operator[](std::string_view key) const;
  };

  /// Keys of maps and places in lists. The first step is the place of a document.
  using Step = std::variant<size_t, std::string>;
  using Path = std::vector<Step>;

  static Result<YamlText> parse(std::string text);

  const std::string& text() const { return text_; }
  const std::vector<Node>& documents() const { return root_.items; }

  /// Adds missing maps on the way. `value` must be valid as a plain scalar. It fails, and changes
  /// nothing, if any other value would change with it, as through an anchor.
  Result<> set(const Path& path, std::string_view value);
  /// Gives the last key of `path`, which must exist, another name.
  Result<> rename(const Path& path, std::string_view key);

 private:
  Result<std::vector<const Node*>> walk(const Path& path) const;
  std::string with_value(std::span<const Node* const> nodes, const Path& path,
                         std::string_view value) const;
  std::string with_lines(std::string text, size_t after, std::span<const Step> keys,
                         std::string_view value, size_t indent, size_t step) const;
  size_t column_of(const Node& node) const;

  std::string text_;
  Node root_;
  std::vector<std::string> aliases_;
};

}  // namespace na::json
