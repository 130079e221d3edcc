#pragma once

#include "kiln/blocks/blocks.hpp"
#include "kiln/blocks/lines.hpp"

namespace kiln {

/// The lowest 8-bit alpha that passes a test. 256 if none does.
inline int least_passing_alpha(float cutoff) {
  int alpha = 0;
  while (alpha < 256 && static_cast<float>(alpha) / 255 < cutoff) ++alpha;
  return alpha;
}

/// What an encoder may turn a texel's alpha into, whatever it would gain. Where alpha is opacity,
/// 0 and 255 stay as they are. No texel crosses the cut-off of an alpha test.
class AlphaRule {
 public:
  /// Allows anything.
  AlphaRule() { most_.fill(255); }

  AlphaRule(const Layout& layout, const BlockSettings& settings) {
    const int passing = least_passing_alpha(settings.alpha_cutoff.value_or(0));
    for (int alpha = 0; alpha < 256; ++alpha) {
      least_[alpha] = alpha < passing ? 0 : passing;
      most_[alpha] = alpha < passing ? passing - 1 : 255;
    }
    if (layout.has_opacity()) {
      most_[0] = 0;
      least_[255] = 255;
    }
  }

  bool allows(uint8_t alpha, int decoded) const {
    return least_[alpha] <= decoded && decoded <= most_[alpha];
  }

  /// A line that reaches so far has an allowed level for each of the texels.
  Reach reach(const Tile<Rgba8>& tile, std::span<const uint8_t> texels = all_texels) const {
    uint8_t low = 255;
    uint8_t high = 0;
    for (const uint8_t i : texels) {
      low = std::min(low, tile[i][3]);
      high = std::max(high, tile[i][3]);
    }
    return {most_[low], least_[high]};
  }

 private:
  std::array<uint8_t, 256> least_{};
  std::array<uint8_t, 256> most_{};
};

}  // namespace kiln
