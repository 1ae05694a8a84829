#include "report/page.h"

namespace na::report {
namespace {

using std::string_view_literals::operator""sv;

/// Put together by CMake.
constexpr std::string_view kPage =
#include <page.inc>
    ""sv;

}  // namespace

std::string page_with(std::string_view data) {
  constexpr std::string_view kPlace = "\"DATA\"";
  const size_t place = kPage.find(kPlace);
  std::string page(kPage.substr(0, place));
  // In JSON a < can only be in a string, where a name could otherwise end the script element.
  for (const char c : data) c == '<' ? page += "\\u003c" : page += c;
  return page.append(kPage.substr(place + kPlace.size()));
}

}  // namespace na::report
