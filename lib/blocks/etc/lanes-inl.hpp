// The arithmetic that the searches of ETC2 and EAC share. Each lane holds a block of its own.
#if defined(KILN_BLOCKS_ETC_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_ETC_LANES_INL
#undef KILN_BLOCKS_ETC_LANES_INL
#else
#define KILN_BLOCKS_ETC_LANES_INL
#endif

#include "kiln/blocks/chunks.hpp"
#include "kiln/blocks/points-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::etc {

using kiln::HWY_NAMESPACE::replace;

inline constexpr float no_fit = 1e30F;

HWY_INLINE Ints whole(Floats x) { return hn::ConvertTo(ints, x); }
HWY_INLINE bool any(Mask lanes) { return !hn::AllFalse(floats, lanes); }

HWY_INLINE Floats look_up(const float* table, Floats index) {
  return hn::GatherIndex(floats, table, whole(index));
}

HWY_INLINE void replace(Mask where, Ints with, Ints& old) {
  old = hn::IfThenElse(hn::RebindMask(ints, where), with, old);
}
template <class T, size_t N>
HWY_INLINE void replace(Mask where, const std::array<T, N>& with, std::array<T, N>& old) {
  for (size_t i = 0; i < N; ++i) replace(where, with[i], old[i]);
}

/// A block of 64 bits, and its squared error less any amount that all its rivals leave out too.
struct Encoding {
  Floats error;
  Ints high;
  Ints low;

  /// Sets the bits from `bottom` up, which are all in one half, to a whole number.
  void put(Floats value, int bottom) { put(whole(value), bottom); }
  void put(Ints value, int bottom) {
    Ints& half = bottom >= 32 ? high : low;
    half = hn::Or(half, hn::ShiftLeftSame(value, bottom % 32));
  }

  void keep_better(const Encoding& other) {
    const Mask better = other.error < error;
    replace(better, other.error, error);
    replace(better, other.high, high);
    replace(better, other.low, low);
  }
};

/// Calls `encode(texels)`, which returns an `Encoding`, for batches of all blocks. `texels[i][c]`
/// is channel `first_channel + c` of texel i in reading order. Blocks are `stride` bytes apart.
template <class Texel, size_t Channels, class Encode>
void encode_words(const Image& image, int first_channel, uint8_t* blocks, size_t stride,
                  const Encode& encode) {
  const int columns = block_columns(image);
  parallel_chunks(image, [&](size_t start, size_t count) HWY_ATTR {
    const auto end = static_cast<int>(start + count);
    for (auto first = static_cast<int>(start); first < end; first += lane_count) {
      std::array<Tile<PerLane<int32_t>>, Channels> samples;
      for (int lane = 0; lane < lane_count; ++lane) {
        const int block = std::min(first + lane, end - 1);
        const auto tile = read_tile<Texel>(image, block % columns, block / columns);
        for (size_t c = 0; c < Channels; ++c) {
          for (int i = 0; i < 16; ++i) samples[c][i][lane] = tile[i][first_channel + c];
        }
      }
      std::array<std::array<Floats, Channels>, 16> texels;
      for (size_t c = 0; c < Channels; ++c) {
        for (int i = 0; i < 16; ++i) {
          texels[i][c] = hn::ConvertTo(floats, hn::LoadU(ints, samples[c][i].data()));
        }
      }
      const Encoding encoding = encode(texels);
      std::array<PerLane<int32_t>, 2> words;
      hn::StoreU(encoding.high, ints, words[0].data());
      hn::StoreU(encoding.low, ints, words[1].data());
      for (int lane = 0; lane < std::min(lane_count, end - first); ++lane) {
        uint8_t* block = blocks + static_cast<size_t>(first + lane) * stride;
        for (int i = 0; i < 8; ++i) block[i] = words[i / 4][lane] >> (24 - i % 4 * 8);
      }
    }
  });
}

}  // namespace kiln::HWY_NAMESPACE::etc
HWY_AFTER_NAMESPACE();

#endif
