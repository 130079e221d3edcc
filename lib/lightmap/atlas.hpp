#pragma once

#include <optional>
#include <vector>

#include "kiln/lightmap/lighting.hpp"
#include "kiln/lightmap/mesh.hpp"
#include "kiln/lightmap/packing.hpp"

namespace kiln::lightmap {

struct AtlasSettings {
  int max_side = 2048;
  bool power_of_two = false;
  /// Copies of its edge luxels around each face.
  int padding = 1;
  /// Of the pixel format. No block holds two faces, on any level.
  int block_side = 1;
  bool mips = false;

  /// How many levels can be sampled bilinearly without reaching another face.
  int level_count() const;
};

struct Atlas {
  /// In the encoding that the map stores. A layer is zero where a face does not have it.
  std::vector<Page> pages;
  /// Where the first luxel of each of `Lighting::faces` lies.
  std::vector<Place> places;
  /// The share of the pages that faces and their padding fill. Unknown for ready-made pages.
  std::optional<double> occupancy;
};

/// Lays the faces out on pages. Ready-made pages are moved out of `lighting` as they are.
Atlas build_atlas(Lighting& lighting, const AtlasSettings& settings);

/// Gives the surfaces of lit faces their page, and turns their luxel coordinates into the page's.
void map_to_pages(const Lighting& lighting, const Atlas& atlas, Mesh& mesh);

}  // namespace kiln::lightmap
