#include "kiln/recolor/mask.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/core/convert.hpp"

#include "kiln/core/rows.hpp"
#include "kiln/texture/mips.hpp"

namespace kiln {
namespace {

constexpr Layout mask_layout{Channels::gray, Sample::u16, Content::data};

Image pick_channel(const Image& picture, MaskChannel channel, bool invert) {
  return generate_image(picture.width(), picture.height(), mask_layout, [&](int y, Row row) {
    load_rgba_row(picture, y, row);
    for (int x = 0; x < row.width; ++x) {
      // The weights are panoply_maker's, so that its masks mean the same here.
      const float value = channel == MaskChannel::luma
                              ? (77 * row[0][x] + 150 * row[1][x] + 28 * row[2][x]) / 255
                              : row[static_cast<int>(channel)][x];
      row[0][x] = invert ? 1 - value : value;
    }
  });
}

double variance_of(const Image& mask) {
  const std::span values(mask.row<uint16_t>(0), mask.texel_count());
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  double squares = 0;
  for (const uint16_t value : values) squares += (value - mean) * (value - mean);
  return squares / static_cast<double>(values.size());
}

MaskChannel settle_channel(const Image& picture, MaskChannel channel, Warnings& warnings) {
  const bool has_alpha = picture.layout().has_alpha();
  if (channel == MaskChannel::a && !has_alpha)
    fail(ErrorKind::invalid, "the mask has no alpha channel");
  if (channel != MaskChannel::automatic) return channel;
  const double in_alpha = has_alpha ? variance_of(pick_channel(picture, MaskChannel::a, false)) : 0;
  if (in_alpha == 0) return MaskChannel::luma;
  if (in_alpha <= variance_of(pick_channel(picture, MaskChannel::luma, false))) {
    warnings.emplace_back(
        "the mask's brightness is used and its alpha is not; say channel=a or channel=luma");
    return MaskChannel::luma;
  }
  warnings.emplace_back(
      "the mask varies more in alpha than in brightness, so its alpha is taken as the zone; say "
      "channel=a, and invert=true if the zone is the transparent part");
  return MaskChannel::a;
}

/// Bilinear and clamped, as a GPU would stretch it. In whole numbers, so that a mask that is turned
/// or mirrored gives the same weights.
Image stretched(const Image& mask, int width, int height) {
  struct Tap {
    int before;
    int after;
    int64_t toward_after;  ///< Out of twice the new size.
  };
  const auto tap = [](int64_t at, int64_t from, int64_t to) {
    const int64_t position = std::clamp<int64_t>((2 * at + 1) * from - to, 0, 2 * to * (from - 1));
    const auto before = static_cast<int>(position / (2 * to));
    return Tap{before, std::min(before + 1, static_cast<int>(from) - 1), position % (2 * to)};
  };
  std::vector<Tap> columns(width);
  for (int x = 0; x < width; ++x) columns[x] = tap(x, mask.width(), width);
  const int64_t total = int64_t{4} * width * height;
  Image result(width, height, mask_layout);
  for (int y = 0; y < height; ++y) {
    const Tap down = tap(y, mask.height(), height);
    for (int x = 0; x < width; ++x) {
      const Tap& across = columns[x];
      const auto along = [&](int source_y) {
        const auto* row = mask.row<uint16_t>(source_y);
        return row[across.before] * (2 * width - across.toward_after) +
               row[across.after] * across.toward_after;
      };
      const int64_t sum = along(down.before) * (2 * height - down.toward_after) +
                          along(down.after) * down.toward_after;
      *result.texel<uint16_t>(x, y) = static_cast<uint16_t>((sum + total / 2) / total);
    }
  }
  return result;
}

}  // namespace

Image make_mask(const Image& picture, MaskReading reading, int width, int height,
                Warnings& warnings) {
  // An odd size does not halve exactly, so a side may be off by less than a texel.
  const int64_t mismatch = int64_t{picture.width()} * height - int64_t{picture.height()} * width;
  if (std::abs(mismatch) >= std::max(width, height)) {
    fail(ErrorKind::invalid,
         "the mask is {}x{} and its texture {}x{}; they need the same aspect ratio",
         picture.width(), picture.height(), width, height);
  }
  Image mask =
      pick_channel(picture, settle_channel(picture, reading.channel, warnings), reading.invert);
  const MipSettings fit{
      .sampling = {Wrap::clamp, Filter::box}, .mips = false, .max_size = std::max(width, height)};
  mask = std::move(build_mips(Texture(std::move(mask)), fit).base());
  if (mask.width() == width && mask.height() == height) return mask;
  return stretched(mask, width, height);
}

}  // namespace kiln
