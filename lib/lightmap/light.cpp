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

using Rgb = std::array<float, 3>;

/// `decode` turns four bytes into light.
template <class Decode>
Image decode_texels(const Image& stored, Decode decode) {
  Image light(stored.width(), stored.height(), layout_for(Encoding::linear, Channels::rgb));
  parallel_rows(light.height(), light.width(), [&](int first, int end) {
    auto* out = light.row<float>(first);
    for (const uint8_t* texel = stored.row(first); texel != stored.row(end); texel += 4) {
      out = std::ranges::copy(decode(texel), out).out;
    }
  });
  return light;
}

Image decode_rgbexp32(const Image& stored) {
  std::array<double, 256> scales{};
  for (int byte = 0; byte < 256; ++byte) {
    scales[byte] = std::ldexp(1.0 / 255, byte < 128 ? byte : byte - 256);
  }
  return decode_texels(stored, [&](const uint8_t* texel) {
    const auto channel = [&](int c) { return static_cast<float>(texel[c] * scales[texel[3]]); };
    return Rgb{channel(0), channel(1), channel(2)};
  });
}

Rgb decode_rgb9e5(const uint8_t* texel) {
  uint32_t bits = 0;
  std::memcpy(&bits, texel, sizeof(bits));
  return unpack_rgb9e5(bits);
}

}  // namespace

Image decode_exponents(const PageLayer& layer) {
  return layer.encoding == Encoding::rgbexp32 ? decode_rgbexp32(layer.image)
                                              : decode_texels(layer.image, decode_rgb9e5);
}

Image apply_engine_curve(const Image& light, float exposure) {
  const float gain = std::exp2(exposure);
  const auto curve = [&](float value) -> uint8_t {
    if (!(value > 0)) return 0;
    return std::lrint(127.5F * std::pow(std::min(value * gain, 4.0F), 1 / 2.2F));
  };
  Image page(light.width(), light.height(), layout_for(Encoding::display, light.layout().channels));
  parallel_rows(page.height(), page.row_bytes(), [&](int first, int end) {
    std::transform(light.row<float>(first), light.row<float>(end), page.row(first), curve);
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
    return apply_engine_curve(decode_exponents(layer), look.exposure);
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
