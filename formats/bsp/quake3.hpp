#pragma once

#include <optional>
#include <vector>

#include "kiln/formats/bsp/geometry.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/lightmap/light_grid.hpp"

// What the two halves of the reader for Quake 3 and its descendants share.
namespace kiln::bsp::quake3 {

/// The bits of a shader's surface flags, and of its contents.
struct Flags {
  uint32_t sky = 0x4;
  uint32_t nodraw = 0x80;
  uint32_t metal = 0x1000;
  uint32_t dust = 0x40000;
  uint32_t liquid_contents = 0x8 | 0x10 | 0x20;
  uint32_t fog_contents = 0x40;
};

/// Sizes of records and offsets of fields. Raven's have four sets of light, one for each style.
struct Dialect {
  std::string_view variant;
  size_t surface_size = 104;
  size_t surface_pages = 28;
  size_t style_count = 1;
  size_t vertex_size = 44;
  size_t vertex_normal = 28;
  int page_side = 128;
  Flags flags;
};

std::string shader_name(const ByteReader& shader);

/// For each surface, its place in `Lighting::pages`.
using PageNumbers = std::vector<std::optional<int>>;

/// Reads the pages in the map, beside it or in its materials, and pairs deluxemaps with their
/// light.
PageNumbers read_lighting(const MapFile& file, const ReadOptions& options, Lumps& lumps,
                          const Table& surfaces, const Dialect& dialect, LitMap& map);

/// Empty if the map has none, or one that does not fit the world's bounds.
std::optional<lightmap::LightGrid> read_light_grid(Lumps& lumps, const Dialect& dialect,
                                                   const Entity& world);

}  // namespace kiln::bsp::quake3
