#pragma once

#include "kiln/blocks/blocks.hpp"

namespace kiln {

/// Writes the first 8 bytes of each block of ETC2 RGBA.
void encode_eac_alpha(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);

}  // namespace kiln
