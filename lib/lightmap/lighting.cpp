#include "kiln/lightmap/lighting.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <array>

#include "kiln/core/largest.hpp"

namespace kiln::lightmap {

std::string_view name_of(Encoding encoding) {
  constexpr std::array names{"linear", "display", "direction", "data", "rgbexp32", "rgb9e5"};
  return names[static_cast<size_t>(encoding)];
}

std::string_view name_of(Set set) { return set == Set::hdr ? "hdr" : "ldr"; }

Layout layout_for(Encoding encoding, Channels channels) {
  if (encoding == Encoding::linear) return {channels, Sample::f32, Content::linear_color};
  const Content content = encoding == Encoding::display ? Content::srgb_color : Content::data;
  return {channels, Sample::u8, content, Alpha::data};
}

std::string layer_name(size_t slot, std::string_view part) {
  if (slot == 0) return std::string(part.empty() ? "light" : part);
  return "light" + std::to_string(slot) + (part.empty() ? "" : "_") + std::string(part);
}

glm::vec3 DisplayEquation::operator()(glm::vec3 light) const {
  light *= gain;
  const float peak = largest(light);
  return min(keeps_hue && peak > most ? light * (most / peak) : light, most);
}

bool Lighting::is_linear() const {
  return layers.empty() ? set == Set::hdr : layers.front().encoding != Encoding::display;
}

// The ranges of Source's pages of 16 and of 8 bits.
float Lighting::most_gain() const {
  if (!is_linear()) return display.most;
  return set == Set::hdr ? 16 : 4;
}

int64_t Lighting::luxel_count() const {
  int64_t count = 0;
  for (const LitFace& face : faces) count += int64_t{face.width} * face.height;
  for (const Page& page : pages) count += int64_t{page.width()} * page.height();
  return count;
}

Tiling measure_tiling(std::vector<ByteRange> ranges, int64_t size, int64_t alignment) {
  std::ranges::sort(ranges);
  ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
  Tiling tiling;
  int64_t covered = 0;
  const auto skip_to = [&](int64_t next) {
    if (next <= covered) return;
    (next == round_up(covered, alignment) ? tiling.padding : tiling.gaps) += next - covered;
  };
  for (const ByteRange& range : ranges) {
    const int64_t begin = std::clamp<int64_t>(range.begin, 0, size);
    const int64_t end = std::clamp<int64_t>(range.end, 0, size);
    tiling.outside += (range.end - range.begin) - (end - begin);
    tiling.overlaps += std::max<int64_t>(std::min(covered, end) - begin, 0);
    skip_to(begin);
    covered = std::max(covered, end);
  }
  skip_to(size);
  return tiling;
}

}  // namespace kiln::lightmap
