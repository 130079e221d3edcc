#pragma once

#include "kiln/blocks/alpha_rule.hpp"

namespace kiln {

struct RampSettings {
  Quality quality;
  uint8_t channel;
  const AlphaRule* rule = nullptr;  ///< If the channel is alpha.
};

/// Writes one channel of each tile as a block of BC4, one every `stride` bytes. BC5 is two such
/// ramps, and BC3 starts with one.
void encode_ramps(std::span<const Tile<Rgba8>> tiles, const RampSettings& settings, uint8_t* bytes,
                  size_t stride);

}  // namespace kiln
