#pragma once

#include <array>

#include "kiln/tests/samples/maps.hpp"

// What a made-up Source map holds besides its faces.
namespace kiln::samples {

struct StaticProp {
  std::string model = "models/crate.mdl";
  glm::vec3 origin{};
  glm::vec3 angles{};
  int skin = 0;
  uint8_t flags = 0;
  glm::vec3 lighting_origin{};
  std::array<uint8_t, 4> tint{255, 255, 255, 255};
  glm::vec3 scale{1};
};

/// A square that faces up, with its texture's top towards +Y.
struct FloorOverlay {
  std::string material;
  glm::vec3 origin{};
  float side = 16;
  std::vector<int> faces;
  int order = 0;
};

struct MapLamp {
  int kind = 1;  ///< 1 is a point, 2 a spot of 30 to 45 degrees, and 3 the sun.
  glm::vec3 position{};
  glm::vec3 color{};  ///< At a distance of 1.
  glm::vec3 direction{0, 0, -1};
  int style = 0;
};

struct MapScenery {
  std::vector<StaticProp> props;
  int prop_version = 6;
  size_t prop_size = 64;
  std::function<Bytes(ByteView)> pack;  ///< Of the props, as in `SourceVariant`.
  std::vector<glm::ivec3> cubemaps;
  std::vector<FloorOverlay> overlays;
  std::vector<MapLamp> lamps;
  /// In 64ths, on the side +X of each ambient cube. Each further side has one more.
  int ambient = 16;
  std::string world_keys;  ///< More of them.
  std::string entities;    ///< Likewise.
  Bytes embedded_files;    ///< A zip.
};

/// Beyond this X lies an area of its own, for a 3D sky. Below Z = -1 all is solid.
inline constexpr float sky_room_start = 4096;

/// `map` is from `source_map`, little-endian, unpacked and of version 19 to 21.
Bytes with_scenery(Bytes map, const MapScenery& scenery);

}  // namespace kiln::samples
