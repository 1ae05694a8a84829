#include "usage_files/headings.h"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "base/text.h"
#include "usage_files/amounts.h"

namespace na::usage_files {
namespace {

using model::Resource;
using Words = std::vector<std::string_view>;

/// The words point into `text`. A capital begins one, but for the B of "MiB".
Words words_in(std::string_view text) {
  Words words;
  bool in_word = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool capital =
        i > 0 && text[i - 1] >= 'a' && text[i - 1] <= 'z' && c >= 'A' && c <= 'Z' && c != 'B';
    const bool after_cpu = in_word && words.back() == "CPU" && c >= 'A' && c <= 'Z';
    const bool continues = in_word && !capital && !after_cpu && c != '%';
    in_word = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '%';
    if (!in_word) continue;
    if (continues) {
      words.back() = text.substr(i - words.back().size(), words.back().size() + 1);
    } else {
      words.push_back(text.substr(i, 1));
    }
  }
  return words;
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> any) {
  return std::ranges::any_of(words_in(text), [&](std::string_view word) {
    return std::ranges::contains(any, lower_case(word));
  });
}

bool is_resource(std::string_view word, Resource resource) {
  return resource == Resource::kCpu ? mentions(word, {"cpu"}) : mentions(word, {"memory", "mem"});
}

bool is_foreign_unit(std::string_view word) {
  return mentions(word, {"mhz", "ghz", "%", "percent", "pct", "pages"});
}

/// The text before a remark in brackets at its end, and that remark.
std::pair<std::string_view, std::string_view> split_remark(std::string_view text) {
  const size_t open = text.find_last_of("[(");
  if (open == std::string_view::npos || !(text.ends_with(']') || text.ends_with(')')))
    return {text, {}};
  return {trim(text.substr(0, open)), trim(text.substr(open + 1, text.size() - open - 2))};
}

bool is_unit(std::string_view text, Resource resource) {
  return !text.empty() && (unit_size(resource, text) || is_foreign_unit(text));
}

/// Grafana's default name for a series: metric{label="value", ...}.
std::optional<SeriesHeading> split_selector(std::string_view heading) {
  const size_t open = heading.find('{');
  if (open == std::string_view::npos || !heading.ends_with('}')) return std::nullopt;
  std::map<std::string, std::string, std::less<>> labels{
      {"__name__", std::string(heading.substr(0, open))}};
  for (const auto pair : split(heading.substr(open + 1, heading.size() - open - 2), ',')) {
    const size_t equals = std::min(pair.find('='), pair.size());
    std::string value(trim(pair.substr(std::min(equals + 1, pair.size()))));
    std::erase(value, '"');
    labels[std::string(trim(pair.substr(0, equals)))] = value;
  }
  return SeriesHeading{series_name(labels), labels["__name__"]};
}

std::string without_edges(std::string_view text) {
  constexpr std::string_view kPunctuation = " _-:./|,()[]";
  text.remove_prefix(std::min(text.find_first_not_of(kPunctuation), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(kPunctuation) + 1));
}

/// Whether every word is one that tells two measures of the same container apart.
bool is_qualifier(std::string_view text) {
  return std::ranges::all_of(words_in(text), [](std::string_view word) {
    return parse_integer(word.substr(word.starts_with('p') || word.starts_with('P') ? 1 : 0)) ||
           mentions(word, {"avg",  "average", "mean",    "median", "min",     "minimum", "max",
                           "peak", "maximum", "sum",     "user",   "system",  "sys",     "iowait",
                           "wait", "steal",   "nice",    "irq",    "softirq", "busy",    "load",
                           "rss",  "cache",   "cached",  "swap",   "heap",    "buffers", "virtual",
                           "rate", "active",  "current", "count",  "time",    "old",     "new"});
  });
}

}  // namespace

Heading::Heading(std::string_view name) {
  const auto [subject, bracketed] = split_remark(name);
  remark = bracketed;
  for (const std::string_view word : words_in(subject))
    words.push_back(lower_case(last_word = word));
}

bool Heading::has(std::initializer_list<std::string_view> any) const {
  return std::ranges::find_first_of(words, any) != words.end();
}

bool names_cpu_counter(std::string_view heading) {
  constexpr std::array kNames{"cpu_usage_seconds_total", "core_usage_time", "container.cpu.time",
                              "container_cpu_time"};
  return std::ranges::any_of(kNames, [&](const char* name) { return heading.contains(name); }) &&
         !mentions(heading.substr(0, heading.find('{')), {"rate", "irate", "increase"});
}

bool names_resource(std::string_view heading, Resource resource) {
  const auto selector = split_selector(heading);
  return is_resource(split_remark(selector ? std::string_view(selector->measure) : heading).first,
                     resource);
}

bool names_usage(std::string_view heading, Resource resource) {
  if (names_cpu_counter(heading)) return resource == Resource::kCpu;
  const auto selector = split_selector(heading);
  const std::string_view measure = selector ? std::string_view(selector->measure) : heading;
  return names_resource(heading, resource) &&
         !mentions(measure, {"request", "requests", "requested", "limit", "limits", "total", "free",
                             "available", "capacity", "throttled", "throttling", "idle"});
}

/// The unit may stand anywhere in the name, but a single letter is one only at the end.
Result<std::optional<double>> unit_named_in(std::string_view heading, Resource resource) {
  const auto selector = split_selector(heading);
  const std::string_view measure = selector ? std::string_view(selector->measure) : heading;
  const Heading parts(measure);
  if (const auto size = unit_size(resource, parts.remark); size && !parts.remark.empty())
    return *size;
  const double usual = amounts_per_unit(resource);
  const bool is_rate = mentions(measure, {"rate", "irate"});
  std::optional<double> found;
  for (const std::string_view word : words_in(measure)) {
    const Result<double> size = unit_size(resource, word);
    if (!size && (is_foreign_unit(word) || (mentions(word, {"seconds"}) && !is_rate)))
      return std::unexpected(size.error());
    const bool stray = word.size() == 1 && word != "%" && word != parts.last_word;
    if (!size || stray || is_resource(word, resource) || parts.is(lower_case(word))) continue;
    if (found.value_or(usual) == usual) found = *size;
    if (*size != usual && found != *size) return fail("it names two units");
  }
  return found;
}

SeriesHeading split_heading(std::string_view heading, Resource resource) {
  if (auto selector = split_selector(heading)) return *std::move(selector);
  const Words words = words_in(heading);
  const auto names_it = [&](std::string_view word) { return is_resource(word, resource); };
  const auto found = std::ranges::find_last_if(words, names_it);
  if (found.empty()) return {"", std::string(heading)};

  auto first = found.begin();
  auto last = first;
  const std::string_view remark = split_remark(heading).second;
  const bool leads = first == words.begin();
  const auto is_measure = [&](std::string_view word) {
    return mentions(word, {"usage", "used", "use", "utilization", "utilisation", "util", "working",
                           "set", "container", "in"}) ||
           (is_unit(word, resource) &&
            (word.size() > 1 || !leads || word == "%" || word == remark));
  };
  while (first != words.begin() && mentions(first[-1], {"container", "used"})) --first;
  while (last + 1 != words.end() && is_measure(last[1])) ++last;
  const std::string_view measure(first->begin(), last->end());
  const std::string_view before(heading.begin(), measure.begin());
  std::string_view after = heading.substr(before.size() + measure.size());
  const bool unit_follows = is_unit(split_remark(after).second, resource);
  if (unit_follows) after = split_remark(after).first;

  const std::string series =
      without_edges(fmt::format("{} {}", without_edges(before), without_edges(after)));
  return {is_qualifier(series) ? "" : series,
          unit_follows ? fmt::format("{} [{}]", measure, remark) : std::string(measure)};
}

std::optional<SeriesHeading> match_heading(std::string_view heading, std::string_view pattern,
                                           Resource resource) {
  const std::string before = lower_case(pattern.substr(0, pattern.find('*')));
  const std::string after = lower_case(pattern.substr(before.size() + 1));
  const std::string lower = lower_case(heading);
  if (lower.size() <= before.size() + after.size() || !lower.starts_with(before) ||
      !lower.ends_with(after))
    return std::nullopt;
  if (auto selector = split_selector(heading)) return selector;
  // The text before a * may be the start of a pod's name, as in api-*.
  const size_t start = is_resource(before, resource) ? before.size() : 0;
  const size_t end = heading.size() - (is_resource(after, resource) ? after.size() : 0);
  const std::string_view series = heading.substr(start, end - start);
  const std::string measure = fmt::format("{} {}", heading.substr(0, start), heading.substr(end));
  const auto [name, remark] = split_remark(series);
  if (!is_unit(remark, resource)) return SeriesHeading{std::string(trim(series)), measure};
  return SeriesHeading{std::string(trim(name)), fmt::format("{} [{}]", measure, remark)};
}

std::string series_name(const std::map<std::string, std::string, std::less<>>& labels) {
  const auto has = [&](const char* label) {
    return labels.contains(label) && !labels.at(label).empty();
  };
  Words parts;
  if (has("pod")) {
    for (const char* label : {"cluster", "namespace", "pod", "container"}) {
      if (has(label)) parts.emplace_back(labels.at(label));
    }
  } else {
    for (const auto& [label, value] : labels) {
      if (label != "__name__") parts.emplace_back(value);
    }
  }
  return fmt::format("{}", fmt::join(parts, "/"));
}

std::string listed(std::span<const std::string> names) {
  constexpr size_t kMostListed = 20;
  std::vector<std::string> shown;
  for (const std::string& name : names | std::views::take(kMostListed))
    shown.push_back(excerpt(name));
  return fmt::format("{}{}", fmt::join(shown, ", "), names.size() > kMostListed ? ", ..." : "");
}

}  // namespace na::usage_files
