#pragma once

#include <glm/vec3.hpp>

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/image.hpp"

// A map's baked light, as every family's reader describes it. A luxel is one texel of a lightmap.
namespace kiln::lightmap {

/// What the values of a layer mean. The names appear in lightmaps.json.
enum class Encoding {
  linear,     ///< Light, in floats.
  display,    ///< Light, in 8 bits that are meant for the screen.
  direction,  ///< byte / 127.5 - 1.
  data,
  rgbexp32,  ///< Light: three bytes and a signed exponent, for byte * 2^exponent / 255.
  rgb9e5,    ///< Light: the four bytes of a shared-exponent float.
};

enum class Set { hdr, ldr };

std::string_view name_of(Encoding encoding);
std::string_view name_of(Set set);

/// How an image holds values of that encoding.
Layout layout_for(Encoding encoding, Channels channels);

/// "light", "bump0", "light1", "light1_bump0": a part of the light of a face's `styles[slot]`.
std::string layer_name(size_t slot, std::string_view part = {});

struct PageLayer {
  std::string name;
  Encoding encoding = Encoding::display;
  Image image;
};

struct Page {
  std::vector<PageLayer> layers;  ///< The main light first, which has the page's size.

  int width() const { return layers.front().image.width(); }
  int height() const { return layers.front().image.height(); }
};

/// How faces store one of their layers.
struct StoredLayer {
  std::string name;
  Encoding encoding = Encoding::display;
  Channels channels = Channels::rgb;
  int stride = 3;  ///< Bytes from one luxel to the next.
};

struct LitFace {
  struct Luxels {
    size_t layer = 0;   ///< In `Lighting::layers`.
    size_t offset = 0;  ///< In `Lighting::bytes`, where all of its rows lie.
  };

  int index = 0;  ///< In the map.
  int width = 0;
  int height = 0;
  std::vector<int> styles;
  bool is_bumped = false;
  std::vector<Luxels> luxels;
};

struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;
  auto operator<=>(const ByteRange&) const = default;
};

/// How the faces' ranges cover a lighting lump, in bytes. Compilers write one face after another,
/// so with the right layout nothing is left over and nothing is read twice.
struct Tiling {
  int64_t gaps = 0;
  int64_t overlaps = 0;
  int64_t outside = 0;
  int64_t padding = 0;  ///< Gaps that only bring the next face to its alignment.

  int64_t misfit() const { return gaps + overlaps + outside; }
  bool is_exact() const { return misfit() == 0; }
};

/// Faces may share one and the same range.
Tiling measure_tiling(std::vector<ByteRange> ranges, int64_t size, int64_t alignment = 1);

/// How an engine turns display values of light into the factor on a texture's display values.
struct DisplayEquation {
  float gain = 1;
  float most = 1;
  bool keeps_hue = false;  ///< A colour that passes `most` is scaled back as a whole.

  glm::vec3 operator()(glm::vec3 light) const;
};

/// One set of lighting: either a lightmap for each face, or ready-made pages.
struct Lighting {
  std::optional<Set> set;
  std::string origin;  ///< The lump or side file that holds it, for people.

  std::vector<StoredLayer> layers;  ///< The main light first.
  std::vector<LitFace> faces;       ///< By rising index.
  Bytes bytes;
  std::optional<Tiling> tiling;
  /// The tiling's gaps are filled exactly by a second set of lightmaps, kept for older engines.
  bool has_fallback = false;

  std::vector<Page> pages;
  size_t faces_on_pages = 0;
  bool has_guessed_directions = false;
  /// The bits by which display values are shifted to be as bright as those of other families.
  int usual_overbright = 0;
  DisplayEquation display;
  std::set<int> styles_off;  ///< At the start of a game.

  /// Whether the pages hold linear light, and not display values.
  bool is_linear() const;
  /// The largest factor that `engine_light` gives.
  float most_gain() const;
  bool is_empty() const { return faces.empty() && pages.empty(); }
  size_t lit_face_count() const { return faces.size() + faces_on_pages; }
  /// Of one layer.
  int64_t luxel_count() const;
};

}  // namespace kiln::lightmap
