#pragma once

#include <string_view>
#include <vector>

#include "kiln/blocks/blocks.hpp"

// Made-up blocks, and the laws that hold for any codec of them.
namespace kiln::test {

struct BlockCodec {
  BlockEncoder encoder;
  BlockDecoder decoder;
  Channels channels;
  size_t block_bytes;

  Layout layout() const { return {channels, Sample::u8, Content::data, Alpha::opacity}; }
  Bytes encode(const Image& image, const BlockSettings& settings = {}) const;
  Image decode(ByteView blocks, int width, int height, Sample sample = Sample::u8) const;
  Image round_trip(const Image& image, const BlockSettings& settings = {}) const;
  /// The bytes are the low ones of std::mt19937, with the seed 1.
  Bytes random_blocks(size_t count) const;
};

enum class Blocks {
  solid,
  two_colors,  ///< Scattered at random.
  gradient,
  noisy,    ///< From a trace of noise to nothing else.
  extreme,  ///< Values at and next to 0 and 255.
  mixed,    ///< Each block is of one of the kinds above.
};

/// 8-bit samples, where each block is drawn anew.
Image trial_blocks(Blocks kind, int width, int height, Layout layout, unsigned seed = 1);

/// In dB, over the stored values of the channels that `source` has.
double psnr_of(const Image& source, const Image& decoded);

/// Texels whose alpha is at least `first` in one of two RGBA images only.
int count_alpha_crossings(const Image& a, const Image& b, int first);

/// Whether all Highway targets and numbers of threads give the same bytes.
bool encodes_alike_everywhere(const BlockCodec& codec, const Image& image,
                              const BlockSettings& settings);

/// The files of the corpus that other encoders were measured on: "colour", "alpha" or "normal".
/// They have `channels`, and alpha is opaque but in the second kind.
std::vector<Image> codec_corpus(std::string_view kind, Channels channels);

/// The mean of the images' PSNRs.
double mean_psnr(const BlockCodec& codec, const std::vector<Image>& images, Quality quality,
                 Sample decoded = Sample::u8);

}  // namespace kiln::test
