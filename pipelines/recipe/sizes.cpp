#include "kiln/pipelines/recipe/sizes.hpp"

#include <charconv>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {
namespace {

constexpr std::string_view prefixes = "KMGT";

uint64_t parse_size(std::string_view text) {
  double number = -1;
  const char* rest = std::from_chars(text.begin(), text.end(), number).ptr;
  std::string unit = fold_case({rest, text.end()});
  std::erase(unit, ' ');
  const size_t power = unit.empty() ? 0 : fold_case(prefixes).find(unit.front()) + 1;
  unit.erase(0, power > 0 ? 1 : 0);
  const double bytes = std::ldexp(number, static_cast<int>(10 * power));
  const bool has_unit = unit.empty() || unit == "b" || (power > 0 && unit == "ib");
  const bool in_range = bytes >= 0 && bytes < 0x1p63;  // NaN is not.
  if (!has_unit || !in_range) refuse("expected a size such as 500M or 2G, but found '{}'", text);
  return static_cast<uint64_t>(bytes);
}

}  // namespace

Option<uint64_t> size_option(std::string name, std::string help) {
  return {{.name = std::move(name), .value_name = "SIZE", .help = std::move(help)}, parse_size};
}

std::string size_in_words(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double number = static_cast<double>(bytes) / 1024;
  size_t prefix = 0;
  for (; number >= 1024 && prefix + 1 < prefixes.size(); ++prefix) number /= 1024;
  return fmt::format("{:.1f} {}iB", number, prefixes[prefix]);
}

}  // namespace kiln
