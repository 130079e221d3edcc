#include "kiln/lightmap/light.hpp"

#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/small_floats.hpp"
#include "kiln/lightmap/styles.hpp"
#include "kiln/texture/preview.hpp"

namespace kiln::lightmap {
namespace {

constexpr float display_gamma = 2.2F;

/// 2^exponent / 255, by the exponent's byte.
constexpr std::array<double, 256> exponent_scales = [] {
  std::array<double, 256> scales{1.0 / 255};
  for (int byte = 1; byte < 128; ++byte) scales[byte] = scales[byte - 1] * 2;
  for (int byte = 255; byte >= 128; --byte) scales[byte] = scales[(byte + 1) % 256] / 2;
  return scales;
}();

/// Sets each sample of `out`, which is RGB, to `convert(light)`.
template <class Convert>
void decode_into(const PageLayer& layer, Image& out, Convert convert) {
  parallel_rows(out.height(), out.width(), [&](int first, int end) {
    auto* sample = out.row<decltype(convert(0.0F))>(first);
    const uint8_t* last = layer.image.row(end);
    for (const uint8_t* texel = layer.image.row(first); texel != last; texel += 4) {
      const glm::vec3 light = decode_exponent(layer.encoding, texel);
      for (int c = 0; c < 3; ++c) *sample++ = convert(light[c]);
    }
  });
}

auto engine_curve(float exposure) {
  return [gain = std::exp2(exposure)](float light) -> uint8_t {
    if (!(light > 0)) return 0;
    return std::lrint(127.5F * std::pow(std::min(light * gain, 4.0F), 1 / display_gamma));
  };
}

/// Linear light, or display values in 0..1.
glm::vec3 texel_light(const PageLayer& layer, int x, int y) {
  const Image& image = layer.image;
  if (has_exponent(layer.encoding)) return decode_exponent(layer.encoding, image.texel(x, y));
  if (image.layout().is_gray()) return glm::vec3(image.value(x, y, 0));
  return {image.value(x, y, 0), image.value(x, y, 1), image.value(x, y, 2)};
}

}  // namespace

glm::vec3 decode_exponent(Encoding encoding, const uint8_t* luxel) {
  if (encoding == Encoding::rgb9e5) {
    uint32_t bits = 0;
    std::memcpy(&bits, luxel, sizeof(bits));
    const auto [r, g, b] = unpack_rgb9e5(bits);
    return {r, g, b};
  }
  return glm::dvec3(luxel[0], luxel[1], luxel[2]) * exponent_scales[luxel[3]];
}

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

Image engine_light(const Page& page, const Lighting& lighting, std::optional<int> overbright) {
  const PageLayer& layer = light_at_start(page);
  const float most = lighting.most_gain();
  const float gamma = lighting.is_linear() ? 1 : 1 / display_gamma;
  const auto factor_of = [&](glm::vec3 light) {
    if (layer.encoding == Encoding::display) return engine_light(light, lighting, overbright);
    // Written so that NaN in an external page becomes 0.
    for (int c = 0; c < 3; ++c) light[c] = light[c] > 0 ? light[c] : 0;
    return min(gamma == 1 ? light : pow(light, glm::vec3(gamma)), most);
  };
  Image factors(page.width(), page.height(), {Channels::rgb, Sample::f32, Content::data});
  parallel_rows(page.height(), page.width(), [&](int first, int end) {
    auto* sample = factors.row<float>(first);
    for (int y = first; y < end; ++y) {
      for (int x = 0; x < page.width(); ++x) {
        const glm::vec3 factor = factor_of(texel_light(layer, x, y));
        for (int c = 0; c < 3; ++c) *sample++ = factor[c];
      }
    }
  });
  return factors;
}

glm::vec3 engine_light(glm::vec3 vertex_light, const Lighting& lighting,
                       std::optional<int> overbright) {
  DisplayEquation equation = lighting.display;
  if (overbright) equation.gain = std::ldexp(1.0F, *overbright);
  const glm::vec3 factor = equation(vertex_light);
  if (!lighting.is_linear()) return factor;
  return min(pow(factor, glm::vec3(display_gamma)), lighting.most_gain());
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
