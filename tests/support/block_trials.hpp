#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "kiln/blocks/blocks.hpp"

// Made-up blocks, and the laws that hold for any codec of them.
namespace kiln::test {

inline constexpr std::array qualities{Quality::fast, Quality::normal, Quality::best};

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

/// Each block filled with its mean. The sides are multiples of 4.
Image block_means(const Image& image);

/// In dB, over the stored values of the channels that `source` has.
double psnr_of(const Image& source, const Image& decoded);

/// Texels of an RGBA image whose alpha was 0 or 255, and is something else when decoded.
int count_changed_ends(const Image& source, const Image& decoded);

/// Whether all texels stay on their side of some cut-offs. The seed picks the blocks, the quality
/// and what alpha means.
bool keeps_alpha_tests(const BlockCodec& codec, unsigned seed);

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
