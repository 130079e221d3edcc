#include "kiln/formats/textures/storage_loss.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/core/measure.hpp"
#include "kiln/core/rows.hpp"

namespace kiln {
namespace {

/// The share of texels for which `test(row, x)` holds, on rows expanded to RGBA.
template <class Test>
double share_of(std::span<const Image> images, Test test) {
  size_t count = 0;
  for (const Image& image : images) {
    Planes scratch(image.width(), 1, 4);
    for (int y = 0; y < image.height(); ++y) {
      load_rgba_row(image, y, scratch.row());
      for (int x = 0; x < image.width(); ++x) count += test(scratch.row(), x) ? 1 : 0;
    }
  }
  return static_cast<double>(count) / static_cast<double>(images.size() * images[0].texel_count());
}

/// Only finite values count. Without branches, the loop runs in vectors.
bool exceeds(const Image& image, const Storage& storage) {
  int any = 0;
  for (const float value : std::span(image.row<float>(0), image.row<float>(image.height()))) {
    const int is_finite = int{std::abs(value) <= std::numeric_limits<float>::max()};
    any |= is_finite & (int{value < storage.min} | int{value > storage.max});
  }
  return any != 0;
}

}  // namespace

Warnings storage_losses(std::span<const Image> images, const Storage& storage) {
  const Layout& source = images.front().layout();
  const Layout& stored = storage.layout;
  Warnings warnings;
  if (!stored.has_alpha() && !std::ranges::all_of(images, is_opaque)) {
    warnings.push_back(
        fmt::format("{} has no place for this alpha, so it is dropped", storage.name));
  }
  // Cut-outs have soft edges; only more than that is worth a word.
  const auto translucent = [](ConstRow row, int x) { return row[3][x] > 0.1F && row[3][x] < 0.9F; };
  if (storage.one_bit_alpha && share_of(images, translucent) > 0.25) {
    warnings.push_back(fmt::format(
        "{} makes translucent texels either solid or holes; bc3 and bc7 keep them", storage.name));
  }
  const auto colored = [](ConstRow r, int x) { return r[0][x] != r[1][x] || r[0][x] != r[2][x]; };
  // Normals are meant to lose Z.
  if (stored.color_count() < source.color_count() && source.content != Content::normals &&
      share_of(images, colored) > 0) {
    warnings.push_back(
        fmt::format("{} keeps only {}", storage.name, stored.is_gray() ? "red" : "red and green"));
  }
  if (source.content == Content::srgb_color && stored.content == Content::linear_color &&
      stored.sample != Sample::f32) {
    warnings.push_back(
        fmt::format("{} cannot be tagged sRGB, so the colour is stored as linear light; to keep "
                    "the values as they are, bake them as data (--role data)",
                    storage.name));
  }
  if (source.sample == Sample::f32 &&
      std::ranges::any_of(images, [&](const Image& image) { return exceeds(image, storage); })) {
    warnings.push_back(fmt::format("{} holds only {:g} to {:g}; values beyond that are clamped",
                                   storage.name, storage.min, storage.max));
  }
  return warnings;
}

}  // namespace kiln
