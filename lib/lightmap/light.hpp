#pragma once

#include <optional>
#include <span>

#include "kiln/lightmap/lighting.hpp"

// From the encodings that maps store to linear light, and to the screen.
namespace kiln::lightmap {

inline bool has_exponent(Encoding encoding) {
  return encoding == Encoding::rgbexp32 || encoding == Encoding::rgb9e5;
}

/// Linear light, from the four bytes of a luxel that `has_exponent`.
glm::vec3 decode_exponent(Encoding encoding, const uint8_t* luxel);

/// Linear light, from a layer that `has_exponent`. An earlier result can be passed as `spare`: for
/// a large page, fresh memory costs more than the decoding.
Image decode_exponents(const PageLayer& layer, Image spare = {});

/// Source's 8-bit page: 0.5 * min(light * 2^exposure, 4)^(1 / 2.2). Its shaders double that again.
Image apply_engine_curve(const Image& light, float exposure);

/// Quake 3's brightening of display values by 2^bits. A colour that would pass white is scaled
/// back as a whole, which keeps its hue.
void apply_overbright(std::span<uint8_t> color, int bits);
Image apply_overbright(Image image, int bits);

/// Whether these 8-bit RGB pages are deluxemaps: their texels, where not black, are unit vectors.
bool hold_directions(std::span<const Image* const> pages);

/// The factor by which the engine multiplies a texture at the start of a game, in float RGB. It is
/// on display values, unless `lighting.is_linear()`. For those, 2^`overbright` replaces the gain.
Image engine_light(const Page& page, const Lighting& lighting, std::optional<int> overbright = {});
/// The same for a `Vertex::light`, which holds display values in every family.
glm::vec3 engine_light(glm::vec3 vertex_light, const Lighting& lighting,
                       std::optional<int> overbright = {});

/// How light is brought to the screen.
struct Look {
  float exposure = 0;  ///< In stops, for linear light.
  int overbright = 0;  ///< In bits, for display values.
};

/// In 8 bits. Light is as the engine would show it on a mid-gray wall; other layers stay as stored.
Image for_viewing(const PageLayer& layer, const Look& look);

/// A contact sheet of the layers of the first pages.
Image draw_pages(std::span<const Page> pages, const Look& look);

}  // namespace kiln::lightmap
