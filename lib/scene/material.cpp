#include "kiln/scene/material.hpp"

#include <cmath>

#include "kiln/core/text.hpp"

namespace kiln::scene {

glm::mat3x2 UvTransform::matrix() const {
  const float cosine = std::cos(rotation);
  const float sine = std::sin(rotation);
  return {vec2(cosine, -sine) * scale.x, vec2(sine, cosine) * scale.y, offset};
}

UvTransform UvTransform::with_v_flipped() const {
  const vec2 top_left = matrix() * vec3(0, 1, 1);
  return {{top_left.x, 1 - top_left.y}, 0 - rotation, scale};
}

Role TextureUse::role() const {
  switch (slot) {
    case Slot::base_color:
    case Slot::emission: return Role::color;
    case Slot::normal: return Role::normal;
    case Slot::extension: break;
    default: return Role::data;
  }
  // Extensions name their textures alike: sheenColorTexture, clearcoatNormalTexture.
  const std::string& key = place.back();
  if (key == "MOZ_lightmap") return Role::light;
  if (key.ends_with("NormalTexture")) return Role::normal;
  const bool is_color = key.ends_with("ColorTexture") ||
                        is_one_of(key, "diffuseTexture", "specularGlossinessTexture");
  return is_color ? Role::color : Role::data;
}

const TextureUse* Material::texture(Slot slot) const {
  const auto found = std::ranges::find(textures, slot, &TextureUse::slot);
  return found != textures.end() ? &*found : nullptr;
}

}  // namespace kiln::scene
