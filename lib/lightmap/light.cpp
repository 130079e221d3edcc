#include "kiln/lightmap/light.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/small_floats.hpp"
#include "kiln/texture/preview.hpp"

namespace kiln::lightmap {
namespace {

/// Sets each sample of `out`, which is RGB, to `convert(light)`.
template <class Convert>
void decode_into(const PageLayer& layer, Image& out, Convert convert) {
  std::array<double, 256> scales{};
  for (int byte = 0; byte < 256; ++byte) {
    scales[byte] = std::ldexp(1.0 / 255, byte < 128 ? byte : byte - 256);
  }
  const auto decode = [&](const uint8_t* texel) -> std::array<float, 3> {
    if (layer.encoding == Encoding::rgb9e5) {
      uint32_t bits = 0;
      std::memcpy(&bits, texel, sizeof(bits));
      return unpack_rgb9e5(bits);
    }
    const auto channel = [&](int c) { return static_cast<float>(texel[c] * scales[texel[3]]); };
    return {channel(0), channel(1), channel(2)};
  };
  parallel_rows(out.height(), out.width(), [&](int first, int end) {
    auto* sample = out.row<decltype(convert(0.0F))>(first);
    const uint8_t* last = layer.image.row(end);
    for (const uint8_t* texel = layer.image.row(first); texel != last; texel += 4) {
      for (const float light : decode(texel)) *sample++ = convert(light);
    }
  });
}

auto engine_curve(float exposure) {
  return [gain = std::exp2(exposure)](float light) -> uint8_t {
    if (!(light > 0)) return 0;
    return std::lrint(127.5F * std::pow(std::min(light * gain, 4.0F), 1 / 2.2F));
  };
}

}  // namespace

Image decode_exponents(const PageLayer& layer, Image spare) {
  const Layout layout = layout_for(Encoding::linear, Channels::rgb);
  const int width = layer.image.width();
  const int height = layer.image.height();
  if (spare.layout() != layout || spare.width() != width || spare.height() != height) {
    spare = Image();  // Freed first, so that both are never held.
    spare = Image(width, height, layout);
  }
  decode_into(layer, spare, [](float light) { return light; });
  return spare;
}

Image apply_engine_curve(const Image& light, float exposure) {
  Image page(light.width(), light.height(), layout_for(Encoding::display, light.layout().channels));
  parallel_rows(page.height(), page.row_bytes(), [&](int first, int end) {
    std::transform(light.row<float>(first), light.row<float>(end), page.row(first),
                   engine_curve(exposure));
  });
  return page;
}

void apply_overbright(std::span<uint8_t> color, int bits) {
  const int largest = std::max(std::ranges::max(color) << bits, 255);
  for (uint8_t& value : color) value = (value << bits) * 255 / largest;
}

Image apply_overbright(Image image, int bits) {
  const size_t size = image.layout().texel_bytes();
  for (size_t at = 0; bits != 0 && at < image.bytes().size(); at += size) {
    apply_overbright(image.bytes().subspan(at, size), bits);
  }
  return image;
}

// Real deluxemaps have over nine unit vectors in ten, and pages of light about two.
bool hold_directions(std::span<const Image* const> pages) {
  size_t used = 0;
  size_t unit = 0;
  for (const Image* page : pages) {
    for (const uint8_t* texel = page->row(0); texel != page->row(page->height()); texel += 3) {
      if ((texel[0] | texel[1] | texel[2]) == 0) continue;
      double square = 0;
      for (int c = 0; c < 3; ++c) square += (texel[c] / 127.5 - 1) * (texel[c] / 127.5 - 1);
      ++used;
      if (std::abs(std::sqrt(square) - 1) < 0.1) ++unit;
    }
  }
  return 2 * unit > used;
}

Image for_viewing(const PageLayer& layer, const Look& look) {
  if (has_exponent(layer.encoding)) {
    Image page(layer.image.width(), layer.image.height(),
               layout_for(Encoding::display, Channels::rgb));
    decode_into(layer, page, engine_curve(look.exposure));
    return page;
  }
  if (layer.encoding == Encoding::linear) return apply_engine_curve(layer.image, look.exposure);
  return apply_overbright(layer.image, layer.encoding == Encoding::display ? look.overbright : 0);
}

Image draw_pages(std::span<const Page> pages, const Look& look) {
  constexpr size_t most_panels = 48;
  size_t count = 0;
  for (const Page& page : pages) count += page.layers.size();
  const bool are_few = count <= 9;
  std::vector<Panel> panels;
  for (size_t page = 0; page < pages.size(); ++page) {
    for (const PageLayer& layer : pages[page].layers) {
      if (panels.size() == most_panels) break;
      panels.push_back({fmt::format("page {} {}, {}x{}", page, layer.name, layer.image.width(),
                                    layer.image.height()),
                        fit_for_display(for_viewing(layer, look), are_few ? 512 : 256)});
    }
  }
  const Image nothing(1, 1, {Channels::rgb});
  if (count == 0) panels.push_back({"no lighting", nothing});
  if (count > most_panels)
    panels.push_back({fmt::format("and {} more", count - most_panels), nothing});
  return contact_sheet(panels, are_few ? 3 : 6);
}

}  // namespace kiln::lightmap
