#pragma once

#include "kiln/formats/bsp/geometry.hpp"
#include "kiln/formats/bsp/read_map.hpp"

// What the two halves of the reader for Quake, GoldSrc and Quake 2 share.
namespace kiln::bsp::quake {

struct Face {
  std::vector<glm::vec3> corners;
  uint32_t texinfo = 0;
  Projection to_texels;
  std::vector<int> styles;
  int32_t light_offset = 0;

  /// luxel = to_luxels(point) / luxel_size - first_luxel. `read_lighting` fills these in.
  Projection to_luxels;
  float luxel_size = 16;
  glm::vec2 first_luxel{};
  bool is_lit = false;
};

/// Finds the sets in the map, its BSPX lumps and a .lit file, and reads the one that is asked for.
void read_lighting(const MapFile& file, const ReadOptions& options, Lumps& lumps,
                   std::span<Face> faces, LitMap& map);

}  // namespace kiln::bsp::quake
