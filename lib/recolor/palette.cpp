#include "kiln/recolor/palette.hpp"

#include <cstdint>

namespace kiln {

size_t Palette::variant_count() const {
  size_t count = 1;
  for (const Zone& zone : zones) {
    if (__builtin_mul_overflow(count, zone.colors.size(), &count)) return SIZE_MAX;
  }
  return count;
}

std::vector<size_t> Palette::choices(size_t variant) const {
  std::vector<size_t> picks;
  for (const Zone& zone : zones) {
    picks.push_back(variant % zone.colors.size());
    variant /= zone.colors.size();
  }
  return picks;
}

std::string Palette::suffix(size_t variant) const {
  const std::vector<size_t> picks = choices(variant);
  std::string text;
  for (size_t i = 0; i < zones.size(); ++i) text.append(separator).append(zones[i].ids[picks[i]]);
  return text;
}

}  // namespace kiln
