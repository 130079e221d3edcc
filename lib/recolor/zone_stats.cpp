#include "kiln/recolor/zone_stats.hpp"

#include <cmath>
#include <numbers>

#include "kiln/core/rows.hpp"
#include "kiln/recolor/kernels.hpp"

namespace kiln {
namespace {

/// Of values in -1..1. With 16-bit weights and 2^28 texels it just fits.
class WeightedSum {
 public:
  void add(float value, int64_t weight) {
    sum_ += static_cast<int64_t>(value * unit + std::copysign(0.5F, value)) * weight;
  }
  float mean(int64_t weight) const {
    return weight == 0
               ? 0
               : static_cast<float>(static_cast<double>(sum_) / unit / static_cast<double>(weight));
  }

 private:
  static constexpr float unit = 4 * 65535;  ///< Holds 8-bit and 16-bit samples exactly.
  int64_t sum_ = 0;
};

}  // namespace

Image zone_weights(const Image& texture, const Image& mask) {
  if (!texture.layout().has_opacity()) return mask;
  Image weights(mask.width(), mask.height(), mask.layout());
  Planes rgba(texture.width(), 1, 4);
  bool is_visible = false;
  for (int y = 0; y < texture.height(); ++y) {
    load_row(texture, y, rgba.row());
    for (int x = 0; x < texture.width(); ++x) {
      const float weight = static_cast<float>(mask.row<uint16_t>(y)[x]) * rgba.row()[3][x];
      weights.row<uint16_t>(y)[x] = static_cast<uint16_t>(std::lrint(weight));
      is_visible |= weight >= 1;
    }
  }
  return is_visible ? weights : mask;
}

ZoneStats measure_zone(const Image& texture, const Image& mask, const Image& weights) {
  std::array<WeightedSum, 3> color;
  std::array<WeightedSum, 3> hue;  // As `hue_vectors` gives them.
  int64_t covered = 0;
  int64_t weight = 0;
  int64_t hued_weight = 0;
  Planes rgb(texture.width(), 1, 4);
  Planes vectors(texture.width(), 1, 3);
  for (int y = 0; y < texture.height(); ++y) {
    load_row(texture, y, rgb.row());
    hue_vectors(rgb.row(), vectors.row());
    for (int x = 0; x < texture.width(); ++x) {
      covered += mask.row<uint16_t>(y)[x];
      const int64_t here = weights.row<uint16_t>(y)[x];
      if (here == 0) continue;
      weight += here;
      hued_weight += vectors.row()[2][x] > 0 ? here : 0;
      for (int c = 0; c < 3; ++c) {
        color[c].add(rgb.row()[c][x], here);
        hue[c].add(vectors.row()[c][x], here);
      }
    }
  }
  const float cosine = hue[0].mean(hued_weight);
  const float sine = hue[1].mean(hued_weight);
  const float degrees = std::atan2(sine, cosine) * 180 / std::numbers::pi_v<float>;
  return {static_cast<double>(covered) / 65535 / static_cast<double>(texture.texel_count()),
          {color[0].mean(weight), color[1].mean(weight), color[2].mean(weight)},
          degrees < 0 ? degrees + 360 : degrees,
          std::hypot(cosine, sine),
          hue[2].mean(weight)};
}

}  // namespace kiln
