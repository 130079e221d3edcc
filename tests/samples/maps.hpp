#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <bit>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kiln/core/image.hpp"

// Made-up scenes, and the BSP files that a compiler would make of them.
namespace kiln::samples {

/// A rectangle along the axes, whose front is u x v.
struct MapFace {
  glm::vec3 corner{};
  glm::vec3 u{};
  glm::vec3 v{};
  glm::vec2 size{};
  std::string material = "wall";  ///< "sky1" is flagged as sky.
  std::vector<int> styles{0};     ///< Empty if it is not lit.
  bool is_bumped = false;
  /// How far its middle is pushed back: Source makes it a displacement, and Quake 3 a patch. Its
  /// edges must lie on the grid of 16.
  float dent = 0;
  int t_junctions = 0;           ///< Further corners along its first edge.
  int model = 0;                 ///< 1 is a door and 2 a trigger. Faces come in this order.
  std::optional<uint8_t> alpha;  ///< Of the vertices of Quake 3, and of a displacement.
  uint32_t quake2_flags = 0;
};

struct MapScene {
  std::vector<MapFace> faces;
  glm::vec3 door_origin{};
  /// At a point in the world, for a normal.
  std::function<glm::vec3(glm::vec3, glm::vec3)> light;
  std::string entities;               ///< In place of those of the world, the door and the trigger.
  std::array<glm::vec3, 2> bounds{};  ///< Of each model.
  /// Quake 3's points: an ambient and a directed colour, and two angles.
  std::vector<std::array<uint8_t, 8>> light_grid;
};

/// Every texture has this size, and a texel to the unit.
inline const glm::ivec2 map_texture_size(128, 32);

/// What each further layer holds is the scene's light times this. `part` counts a style's images.
inline float layer_gain(int slot, int part) { return 1 / (1 + 0.7F * slot + 0.15F * part); }

/// One face of each kind. Its light is linear in the position, so bilinear sampling gives it back.
MapScene test_room();
/// Blocks in the sun, six faces to each.
MapScene courtyard(int blocks);

struct SourceVariant {
  int version = 20;
  std::endian order = std::endian::little;
  bool l4d2_order = false;
  bool has_hdr = true;
  bool has_ldr = false;  ///< Half as bright, and with its faces' luxels in the reverse order.
  int shadow_bytes = 0;
  bool has_four_images = false;
  size_t most_styles = 4;  ///< Further styles are listed and not stored.
  /// Makes five bytes of properties and a raw LZMA stream. If given, every lump is packed.
  std::function<Bytes(ByteView)> pack;
};

Bytes source_map(const MapScene& scene, const SourceVariant& variant = {});

/// Two pages, of 8x4 and 4x2. Each lump counts its bytes.
Bytes titanfall_map(int version, size_t real_time_bytes_per_luxel);

enum class QuakeVariant { quake, bsp2, goldsrc, blue_shift, quake2, qbism };

/// Gray luxels hold red. `bspx` names further lumps; LMSHIFT and DECOUPLED_LM halve the luxels'
/// size.
Bytes quake_map(const MapScene& scene, QuakeVariant variant,
                const std::set<std::string>& bspx = {});
Bytes lit_file(const MapScene& scene, bool hdr);

/// All faces in a row on one page.
Image quake3_page(const MapScene& scene, int side);
/// `magic` is IBSP, RBSP or FBSP. Lit faces use page `index`, and the others are lit by vertex.
Bytes quake3_map(const MapScene& scene, std::string_view magic, const std::vector<Image>& pages,
                 int index = 0);

}  // namespace kiln::samples
