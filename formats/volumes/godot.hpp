#pragma once

#include <string>

#include "kiln/formats/volumes/atlas.hpp"
#include "kiln/runtime/fog.hpp"

// Text files for Godot 4. They hold only numbers, and no file's name.
namespace kiln {

/// What goes beside an atlas, as NAME.png.import, to make a lossless 3D texture of it.
std::string godot_import_settings(AtlasGrid grid, bool mips);

/// A fog shader that samples as `fog::density_factor` does, with `placement` as its defaults.
std::string godot_fog_shader(const fog::Placement& placement);

}  // namespace kiln
