#pragma once

#include <limits>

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

  bool allows(uint8_t alpha, float decoded) const {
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

  /// Moves each texel whose alpha is not allowed to the best level where it is. If there is none,
  /// the error becomes infinite. `picked` ends with alpha, and `mix(first, second, level)` decodes.
  template <class Mix>
  void enforce(const LineJob<Rgba8>& job, std::span<const uint8_t> picked, int level_count, Mix mix,
               LineFit& fit) const {
    const auto decoded = [&](size_t c, int level) -> float {
      return mix(fit.ends[0][c], fit.ends[1][c], level);
    };
    for (size_t i = 0; i < job.texels.size(); ++i) {
      const Rgba8& texel = (*job.tile)[job.texels[i]];
      const auto is_allowed = [&](int level) {
        return allows(texel[3], decoded(picked.size() - 1, level));
      };
      if (is_allowed(fit.levels[i])) continue;
      const auto error_at = [&](int level) {
        float error = 0;
        for (size_t c = 0; c < picked.size(); ++c) {
          const float miss = texel[picked[c]] - decoded(c, level);
          error += miss * miss;
        }
        return error;
      };
      fit.error -= error_at(fit.levels[i]);
      float least = std::numeric_limits<float>::infinity();
      for (int level = 0; level < level_count; ++level) {
        if (!is_allowed(level) || error_at(level) >= least) continue;
        least = error_at(level);
        fit.levels[i] = level;
      }
      fit.error += least;
    }
  }

 private:
  std::array<uint8_t, 256> least_{};
  std::array<uint8_t, 256> most_{};
};

}  // namespace kiln
