#include "tuning/choice.hpp"

#include <array>
#include <nonzero/core/error.hpp>

namespace nonzero::detail {
namespace {

constexpr std::array kind_names = {"crs",         "crs-portable", "slices",    "diagonals", "rows", "half-diagonals",
                                   "half-blocks", "half-tiles",   "half-rows", "half-runs"};

}  // namespace

std::string Choice::text() const {
  return join("v1:", kind_names.at(kind), block > 1 ? join(",block=", block) : "", reordered ? ",reordered" : "");
}

void refuse(const Choice& choice, const std::string& cause) {
  fail("tune", "the choice '", choice.text(), "' does not fit: ", cause);
}

Choice Choice::parse(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n"), last = text.find_last_not_of(" \t\r\n");
  const std::string trimmed = first == std::string::npos ? "" : text.substr(first, last - first + 1);
  for (int kind = 0; kind < std::ssize(kind_names); ++kind) {
    for (int variant = 0; variant < (kind <= crs_portable ? 1 : 12); ++variant) {
      const Choice choice{static_cast<Kind>(kind), 1 + variant / 2, variant % 2 == 1};
      if (choice.text() == trimmed) return choice;
    }
  }
  if (!trimmed.starts_with("v1:"))
    fail("tune", "the choice '", text, "' does not start with v1:, the version that this release reads");
  std::string known;
  for (const char* name : kind_names) known += join(" ", name);
  fail("tune", "the choice '", text, "' is not v1:LAYOUT[,block=2 to 6][,reordered], with one of the layouts", known);
}

}  // namespace nonzero::detail
