#pragma once

#include <span>
#include <string>
#include <vector>

#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/lightmap/atlas.hpp"

namespace kiln::bsp {

/// One layer of a page, as it was written.
struct LayerFile {
  std::string name;
  lightmap::Encoding encoding = lightmap::Encoding::display;
};

/// Writes lightmaps.json. `files` follows the atlas's pages and their layers. `mesh_file` is named
/// if the map has a mesh. `gain` is the engine's factor on the light as it was written.
void write_lightmap_index(const LitMap& map, const lightmap::Atlas& atlas,
                          std::span<const std::vector<LayerFile>> files, std::string_view mesh_file,
                          std::optional<float> gain, ByteSink& sink);

}  // namespace kiln::bsp
