#include "kiln/formats/models/phong.hpp"

#include <cmath>

namespace kiln::importing {
namespace {

/// NaN gives 0.
float unit(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }

}  // namespace

scene::Material to_metallic_roughness(PhongMaterial phong) {
  scene::Material material{.name = std::move(phong.name),
                           .double_sided = phong.double_sided,
                           .textures = std::move(phong.textures)};
  const auto factor = [&](scene::Slot slot, scene::vec3 color) {
    if (material.texture(slot) != nullptr) return scene::vec3(1);
    return scene::vec3(unit(color.r), unit(color.g), unit(color.b));
  };
  // Exporters disagree on which end of the scale is clear, and nobody models what cannot be seen.
  const float opacity = unit(phong.opacity) > 0 ? unit(phong.opacity) : 1;
  material.base_color = {factor(scene::Slot::base_color, phong.diffuse), opacity};
  material.emission = factor(scene::Slot::emission, phong.emission);
  material.metallic = unit(phong.metallic.value_or(0));
  // Blinn-Phong's exponent n is as glossy as GGX with alpha = sqrt(2 / (n + 2)).
  material.roughness = unit(phong.roughness.value_or(std::pow(2 / (phong.shininess + 2), 0.25F)));
  if (opacity < 1) material.alpha_mode = scene::AlphaMode::blend;
  return material;
}

}  // namespace kiln::importing
