#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/colors.hpp"
#include "kiln/blocks/bc/ramps.hpp"
#include "kiln/blocks/chunks.hpp"

namespace kiln {

void encode_bc1(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  const float cutoff = image.layout().has_alpha() ? settings.alpha_cutoff.value_or(0.5F) : 0;
  const ColorSettings colors{settings.quality, true, least_passing_alpha(cutoff)};
  encode_chunks(image, blocks, [&](std::span<const Tile<Rgba8>> tiles, std::span<uint8_t> bytes) {
    encode_colors(tiles, colors, bytes.data(), 8);
  });
}

void encode_bc3(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  const AlphaRule rule(image.layout(), settings);
  encode_chunks(image, blocks, [&](std::span<const Tile<Rgba8>> tiles, std::span<uint8_t> bytes) {
    encode_ramps(tiles, {settings.quality, 3, &rule}, bytes.data(), 16);
    encode_colors(tiles, {settings.quality, false}, &bytes[8], 16);
  });
}

void encode_bc4(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  encode_chunks(image, blocks, [&](std::span<const Tile<Rgba8>> tiles, std::span<uint8_t> bytes) {
    encode_ramps(tiles, {settings.quality, 0}, bytes.data(), 8);
  });
}

void encode_bc5(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  encode_chunks(image, blocks, [&](std::span<const Tile<Rgba8>> tiles, std::span<uint8_t> bytes) {
    encode_ramps(tiles, {settings.quality, 0}, bytes.data(), 16);
    encode_ramps(tiles, {settings.quality, 1}, &bytes[8], 16);
  });
}

}  // namespace kiln
