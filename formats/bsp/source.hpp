#pragma once

#include "kiln/formats/bsp/geometry.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/formats/bsp/source_lumps.hpp"

// What the parts of the Source reader share.
namespace kiln::bsp::source {

struct Face {
  int32_t first_edge = 0;
  int32_t edge_count = 0;
  int32_t texinfo = 0;       ///< Negative if it has none.
  int32_t displacement = 0;  ///< Likewise.
  std::vector<int> styles;
  int32_t light_offset = 0;
  glm::ivec2 first_luxel{};
  glm::ivec2 luxel_extent{};  ///< From the first luxel to the last: one less than their count.
  uint32_t flags = 0;         ///< Of its texinfo.
};

/// The faces that go with a set of lighting. `records` refers to the map.
struct FaceLump {
  bool is_wide = false;  ///< Its indices have 32 bits.
  Table records;
  std::vector<Face> faces;
};

FaceLump read_faces(OpenMap& map, std::optional<lightmap::Set> set);

/// Reads `map.lighting.set` for these faces, and notes in `map` which layout it has.
void read_lighting(Lumps& lumps, std::span<const Face> faces, LitMap& map);

}  // namespace kiln::bsp::source
