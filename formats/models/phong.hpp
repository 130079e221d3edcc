#pragma once

#include <optional>

#include "kiln/scene/material.hpp"

namespace kiln::importing {

/// A material as the formats before glTF describe one.
struct PhongMaterial {
  std::string name;
  scene::vec3 diffuse{1};
  scene::vec3 emission{0};
  float opacity = 1;
  float shininess = 0;  ///< Blinn-Phong's exponent.
  /// Where the file has these too.
  std::optional<float> metallic, roughness;
  bool double_sided = false;
  std::vector<scene::TextureUse> textures;
};

/// An opacity map has its value in alpha if it has one, and other loose maps
/// in red.
inline int usual_channel(scene::Slot slot) { return slot == scene::Slot::opacity ? 3 : 0; }

/// The nearest material of glTF. A texture takes its colour's place, as it does in those formats.
scene::Material to_metallic_roughness(PhongMaterial phong);

}  // namespace kiln::importing
