#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kiln/tests/samples/maps.hpp"

// Made-up map packs.
namespace kiln::samples {

using PackFiles = std::vector<std::pair<std::string, Bytes>>;

/// A zip, with the files in this order.
Bytes pk3_of(const PackFiles& files);

/// One small lit face for each material.
MapScene gallery(const std::vector<std::string>& materials);
Bytes quake3_gallery(const std::vector<std::string>& materials);

/// A Quake 3 map with its script and textures: brick with a normal map, dirt, a fence, a lamp,
/// water and a sky.
Bytes yard_pack();

}  // namespace kiln::samples
