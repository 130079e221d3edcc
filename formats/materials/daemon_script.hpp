#pragma once

#include <span>
#include <string>

#include "kiln/formats/materials/shader_script.hpp"

// Daemon finds no map by its suffix: a material must name it.
namespace kiln::materials {

/// The images to name in one material. An empty name is left out.
struct DaemonMaps {
  std::string material;
  std::string diffuse;  ///< Only for a material that the script lacks.
  std::string normal;
  std::string specular;
  std::string glow;
};

/// Daemon skips an archive's entries with other characters than letters, digits and `/-_.+~`, and
/// those with a dot or slash right after another.
bool is_daemon_path(std::string_view path);

/// Whether maps can be added without changing how it looks otherwise: it already has a
/// `diffuseMap`, or its first two stages are the albedo and a plain lightmap, multiplied.
bool can_take_maps(const Shader& shader);

/// The script with the maps named in its materials, and all else as it was. A material that it
/// lacks is added. Throws an `invalid` error for one that cannot take maps, and for a script that
/// Daemon would ignore.
std::string add_maps(std::string_view script, std::span<const DaemonMaps> maps);

}  // namespace kiln::materials
