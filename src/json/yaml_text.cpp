#include "json/yaml_text.h"

#include <algorithm>
#include <memory>
#include <set>

#include <yaml.h>

#include "base/text.h"

namespace na::json {
namespace {

using YamlNode = YamlText::Node;
using NodeKind = YamlNode::Kind;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kDeepestNesting = 100;

std::string text_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// Builds a tree from libyaml's events, which unlike yaml-cpp's say where each value ends.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, size_t start) {
    // libyaml counts characters.
    for (size_t i = start; i <= text.size(); ++i) {
      if (i == text.size() || (static_cast<unsigned char>(text[i]) & 0xC0U) != 0x80)
        offsets_.push_back(i);
    }
  }

  void take(const yaml_event_t& event) {
    YamlNode node{.begin = offset(event.start_mark), .end = offset(event.end_mark)};
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        node.text = text_of(event.data.scalar.value);
        node.anchor = text_of(event.data.scalar.anchor);
        if (event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
            !(node.text.empty() || node.text == "~" || node.text == "null"))
          node.kind = NodeKind::kScalar;
        add(std::move(node));
        break;
      case YAML_ALIAS_EVENT:
        node.kind = NodeKind::kAlias;
        node.text = aliases.emplace_back(text_of(event.data.alias.anchor));
        add(std::move(node));
        break;
      case YAML_SEQUENCE_START_EVENT:
        node.kind = NodeKind::kList;
        node.anchor = text_of(event.data.sequence_start.anchor);
        node.flow = event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        open.push_back(std::move(node));
        break;
      case YAML_MAPPING_START_EVENT:
        node.kind = NodeKind::kMap;
        node.anchor = text_of(event.data.mapping_start.anchor);
        node.flow = event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        open.push_back(std::move(node));
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: close(node.end); break;
      default: break;
    }
  }

  std::vector<YamlNode> open{{.kind = NodeKind::kList}};  ///< The first holds the documents.
  std::vector<std::string> aliases;

 private:
  size_t offset(const yaml_mark_t& mark) const {
    return offsets_[std::min(mark.index, offsets_.size() - 1)];
  }

  /// A block's own end is where the next thing begins, beyond any comments.
  void close(size_t end) {
    YamlNode node = std::move(open.back());
    open.pop_back();
    node.end = node.flow || node.items.empty() ? end : node.items.back().end;
    add(std::move(node));
  }

  void add(YamlNode node) {
    YamlNode& parent = open.back();
    const bool is_key = parent.kind == NodeKind::kMap && parent.keys.size() == parent.items.size();
    (is_key ? parent.keys : parent.items).push_back(std::move(node));
  }

  std::vector<size_t> offsets_;
};

std::string step_text(const YamlText::Step& step) {
  const auto* key = std::get_if<std::string>(&step);
  return key != nullptr ? '.' + *key : fmt::format("[{}]", std::get<size_t>(step));
}

std::string path_text(std::span<const YamlText::Step> path) {
  std::string text;
  for (const YamlText::Step& step : path) text += step_text(step);
  return text;
}

/// "path=value" for each scalar and alias.
void flatten(const YamlNode& node, const std::string& path, std::multiset<std::string>& values) {
  if (node.kind == NodeKind::kScalar || node.kind == NodeKind::kAlias)
    values.insert(path + '=' + node.text);
  for (size_t i = 0; i < node.items.size(); ++i) {
    flatten(node.items[i], path + (node.keys.empty() ? step_text(i) : '.' + node.keys[i].text),
            values);
  }
}

/// Null for a key that can be added.
Result<const YamlNode*> child_of(const YamlNode& node, const YamlText::Step& step,
                                 std::string_view where) {
  if (const auto* place = std::get_if<size_t>(&step)) {
    if (node.kind == NodeKind::kList && *place < node.items.size()) return &node.items[*place];
    return fail("{} has no item {}", where, *place);
  }
  if (node.kind == NodeKind::kNull) return nullptr;
  if (node.kind != NodeKind::kMap) return fail("{} is not a map", where);
  const auto key = std::ranges::find(node.keys, std::get<std::string>(step), &YamlNode::text);
  if (key != node.keys.end()) return &node.items[key - node.keys.begin()];
  if (node["<<"].kind == NodeKind::kNull) return nullptr;
  return fail("{} is merged from an anchor, which others may share", where);
}

/// "a: {b: value}".
std::string flow_entry(std::span<const YamlText::Step> keys, std::string_view value) {
  const std::string inner =
      keys.size() == 1 ? std::string(value) : '{' + flow_entry(keys.subspan(1), value) + '}';
  return std::get<std::string>(keys.front()) + ": " + inner;
}

}  // namespace

const YamlNode& YamlNode::operator[](std::string_view key) const {
  static const Node missing;
  const auto found = std::ranges::find(keys, key, &Node::text);
  return found == keys.end() ? missing : items[found - keys.begin()];
}

Result<YamlText> YamlText::parse(std::string text) {
  yaml_parser_t state;
  if (yaml_parser_initialize(&state) == 0) return fail("out of memory");
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parser(&state,
                                                                             yaml_parser_delete);
  const size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  yaml_parser_set_encoding(&state, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&state, reinterpret_cast<const unsigned char*>(text.data()) + start,
                               text.size() - start);
  TreeBuilder tree(text, start);
  for (bool more = true; more;) {
    yaml_event_t event;
    if (yaml_parser_parse(&state, &event) == 0)
      return fail("not valid YAML in UTF-8: line {}: {}", state.problem_mark.line + 1,
                  state.problem);
    tree.take(event);
    more = event.type != YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
    if (tree.open.size() > kDeepestNesting) return fail("YAML too deep");
  }
  YamlText file;
  file.text_ = std::move(text);
  file.root_ = std::move(tree.open.front());
  file.aliases_ = std::move(tree.aliases);
  return file;
}

/// The root, and a node for each step of `path` as far as they exist.
Result<std::vector<const YamlNode*>> YamlText::walk(const Path& path) const {
  std::vector<const Node*> nodes{&root_};
  if (root_.items.empty()) return nodes;
  std::string where;
  for (const Step& step : path) {
    const Node* next =
        NA_TRY(child_of(*nodes.back(), step, where.empty() ? "the top level" : where));
    if (next == nullptr) break;
    if (nodes.size() > 1) where += step_text(step);
    if (next->kind == Node::Kind::kAlias || std::ranges::contains(aliases_, next->anchor))
      return fail("{} is shared through a YAML anchor", where);
    nodes.push_back(next);
  }
  return nodes;
}

size_t YamlText::column_of(const Node& node) const {
  const size_t line = text_.rfind('\n', node.begin) + 1;
  return node.begin -
         (line == 0 && text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : line);
}

/// Adds nested keys below the line that `after` is in.
std::string YamlText::with_lines(std::string text, size_t after, std::span<const Step> keys,
                                 std::string_view value, size_t indent, size_t step) const {
  const std::string newline = text_.contains("\r\n") ? "\r\n" : "\n";
  // A block scalar ends with its line.
  const bool at_line_start = after == 0 || text[after - 1] == '\n';
  if (!at_line_start && text.find('\n', after) == std::string::npos) text += newline;
  std::string lines;
  for (const Step& key : keys) {
    lines +=
        std::string(std::exchange(indent, indent + step), ' ') + std::get<std::string>(key) + ':';
    lines += (&key == &keys.back() ? ' ' + std::string(value) : "") + newline;
  }
  return text.insert(at_line_start ? after : text.find('\n', after) + 1, lines);
}

std::string YamlText::with_value(std::span<const Node* const> nodes, const Path& path,
                                 std::string_view value) const {
  std::string text = text_;
  const auto keys = std::span(path).subspan(nodes.size() - 1);
  if (nodes.size() == 1) return with_lines(text, text.size(), keys.subspan(1), value, 0, 2);
  const Node& node = *nodes.back();
  const Node& parent = *nodes[nodes.size() - 2];
  const std::string space = node.begin == node.end ? " " : "";
  if (keys.empty()) {
    const std::string quote(text[node.begin] == '"' || text[node.begin] == '\'' ? 1 : 0,
                            text[node.begin]);
    return text.replace(node.begin, node.end - node.begin,
                        space + quote + std::string(value) + quote);
  }
  size_t step = 2;  // As the file's innermost maps have it.
  for (const auto& [outer, inner] : nodes | std::views::pairwise) {
    if (!outer->keys.empty() && !inner->keys.empty() && !inner->flow)
      step = column_of(inner->keys.front()) - column_of(outer->keys.front());
  }
  if (!node.items.empty()) {
    if (node.flow) return text.insert(node.items.back().end, ", " + flow_entry(keys, value));
    return with_lines(text, node.end, keys, value, column_of(node.keys.front()), step);
  }
  if (parent.flow || (parent.keys.empty() && &parent != &root_))
    return text.replace(node.begin, node.end - node.begin,
                        space + '{' + flow_entry(keys, value) + '}');
  // A null or {} gives way to a block.
  const size_t from = node.begin == 0 ? 0 : text.find_last_not_of(' ', node.begin - 1) + 1;
  text.erase(from, node.end - from);
  const size_t indent = parent.keys.empty() ? 0 : column_of(parent.keys.front()) + step;
  return with_lines(text, from, keys, value, indent, step);
}

Result<> YamlText::set(const Path& path, std::string_view value) {
  const std::vector<const Node*> nodes = NA_TRY(walk(path));
  const std::string where = path_text(std::span(path).subspan(1));
  const auto is_place = [](const Step& step) { return std::holds_alternative<size_t>(step); };
  if (std::ranges::any_of(path | std::views::drop(std::max<size_t>(nodes.size() - 1, 1)), is_place))
    return fail("{} is in a list that does not exist", where);
  if (nodes.size() > path.size() && !nodes.back()->items.empty())
    return fail("{} is not a single value", where);
  if (nodes.size() > path.size() &&
      text_.find_first_of("&!", nodes.back()->begin) == nodes.back()->begin)
    return fail("{} has an anchor or a tag, which would be lost", where);
  Result<YamlText> edited = parse(with_value(nodes, path, value));

  std::multiset<std::string> expected;
  std::multiset<std::string> found;
  flatten(root_, "", expected);
  if (nodes.size() > path.size()) expected.erase(path_text(path) + '=' + nodes.back()->text);
  expected.insert(path_text(path) + '=' + std::string(value));
  if (edited) flatten(edited->root_, "", found);
  if (found != expected)
    return fail("{} cannot be set without changing other values; does the file end with a newline?",
                where);
  *this = *std::move(edited);
  return {};
}

Result<> YamlText::rename(const Path& path, std::string_view key) {
  const std::vector<const Node*> nodes = NA_TRY(walk(path));
  if (nodes.size() <= path.size()) return fail("{} is missing", path_text(path));
  const Node& map = *nodes[nodes.size() - 2];
  const Node& old = map.keys.at(nodes.back() - map.items.data());
  *this = NA_TRY(
      parse(std::string(text_).replace(text_.find(old.text, old.begin), old.text.size(), key)));
  return {};
}

}  // namespace na::json
