#pragma once

#include <optional>
#include <span>

#include "kiln/core/image.hpp"

// What all codecs of 4 x 4 blocks have in common. Blocks lie in reading order, without padding.
namespace kiln {

/// How hard an encoder searches.
enum class Quality { fast, normal, best };

struct BlockSettings {
  Quality quality = Quality::normal;
  /// Of an alpha test, from 0 to 1: a texel passes if its alpha is at least this. Every texel stays
  /// on its side of it. Formats with one bit of alpha take 0.5 if there is none.
  std::optional<float> alpha_cutoff;
};

/// `image` has the format's channels and sample type, and any size. Its layout says whether alpha
/// is opacity or data. `blocks` has room for exactly its blocks.
///
/// An encoder works on all threads, and gives the same bytes for any number of them and on any CPU.
using BlockEncoder = void (*)(const Image& image, const BlockSettings& settings,
                              std::span<uint8_t> blocks);

/// Fills `image`, which has its size and the format's channels and sample type already. `blocks`
/// holds exactly its blocks, of any content.
using BlockDecoder = void (*)(ByteView blocks, Image& image);

}  // namespace kiln
