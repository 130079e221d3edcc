#pragma once

#include <functional>
#include <optional>

#include "kiln/core/texture.hpp"
#include "kiln/texture/resample.hpp"

namespace kiln {

/// How the sides of level 0 become multiples of a format's block. Several APIs insist on that.
enum class BlockFit {
  none,
  resize,  ///< Stretches the picture, so that UVs stay as they are.
  pad,     ///< Repeats its last column and row, so that texels stay as they are.
};

struct MipSettings {
  Sampling sampling;
  bool mips = true;
  /// If positive, a larger image is first shrunk, in proportion, to have no longer side.
  int max_size = 0;
  /// Keeps the share of texels whose alpha is at least this, on every level.
  std::optional<float> alpha_test;
  /// The least precision of the levels that are computed.
  Sample sample = Sample::u8;
  /// Sides grow to the next multiple of `block_side`, or shrink to the last where they would pass
  /// `max_size`. One block is the least.
  BlockFit fit = BlockFit::none;
  int block_side = 1;
};

struct Size {
  int width = 0;
  int height = 0;
  bool operator==(const Size&) const = default;
};

inline Size size_of(const Image& image) { return {image.width(), image.height()}; }

/// The part of level 0 that the picture fills. The rest is padding.
Size content_size(Size source, const MipSettings& settings);

/// The sizes of all levels that `settings` asks for, the base first.
std::vector<Size> level_sizes(Size source, const MipSettings& settings, int depth = 1);

/// Calls `visit` with the rows of each level of `level_sizes`. Each is filtered from the one before
/// in floats, so rounding does not add up.
void for_each_level(const RowSource& source, const MipSettings& settings,
                    const std::function<void(const RowSource&)>& visit);

/// Makes the chain from level 0, which keeps its bytes unless it is resized. Colour is filtered as
/// light and weighted by opacity; all else is filtered as stored. Cube faces never wrap.
Texture build_mips(Texture texture, const MipSettings& settings);

}  // namespace kiln
