#pragma once

#include <glm/mat3x2.hpp>

#include <string>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/scene/geometry.hpp"
#include "kiln/scene/passthrough.hpp"

namespace kiln::scene {

/// An image file, as it will be embedded.
struct Picture {
  std::string name;
  std::string mime_type;  ///< PNG, JPEG, or what an extension of glTF allows.
  Bytes bytes;
  /// The file that it was made from, as a path from the model's folder: "maps/skin.tga", or
  /// "knight.glb/images/3.png". Empty if no path leads to it.
  std::string source;
};

/// The values of both are glTF's own.
enum class Wrap { repeat = 10497, clamp = 33071, mirror = 33648 };
enum class Filter {
  any = 0,
  nearest = 9728,
  linear = 9729,
  nearest_mip_nearest = 9984,
  linear_mip_nearest = 9985,
  nearest_mip_linear = 9986,
  linear_mip_linear = 9987,
};

struct Sampler {
  std::array<Wrap, 2> wrap{Wrap::repeat, Wrap::repeat};
  Filter magnify = Filter::any;
  Filter minify = Filter::any;

  bool operator==(const Sampler&) const = default;
};

/// A UV is scaled, then turned, then moved.
struct UvTransform {
  vec2 offset{0};
  float rotation = 0;  ///< In radians, counter-clockwise on the image.
  vec2 scale{1};

  glm::mat3x2 matrix() const;
  /// The same mapping, of one that was given for UVs whose (0, 0) is the bottom left.
  UvTransform with_v_flipped() const;
  bool operator==(const UvTransform&) const = default;
};

/// What a texture's values are, which says how to filter and encode them.
enum class Role { color, normal, data, light };

enum class Slot {
  // Those of glTF's own material.
  base_color,
  metallic_roughness,
  normal,
  occlusion,
  emission,
  extension,  ///< Any of an extension's.
  // Loose maps of one value, as other formats have them. glTF wants them packed into the above.
  roughness,
  glossiness,
  metallic,
  opacity,
};

struct TextureUse {
  Slot slot = Slot::base_color;
  uint32_t picture = 0;
  /// A PNG or JPEG, for readers that lack the picture's format.
  uint32_t fallback = none;
  Sampler sampler;
  int uv_set = 0;
  UvTransform transform;
  float strength = 1;  ///< Of a normal or occlusion map.
  int channel = 0;     ///< Of a loose map: the one that holds its value, from R (0) to A (3).
  /// For `Slot::extension`, the keys that lead to it among the material's extensions.
  std::vector<std::string> place;
  Passthrough passthrough;

  Role role() const;
  bool operator==(const TextureUse&) const = default;
};

enum class AlphaMode { opaque, mask, blend };

/// glTF's metallic-roughness material, with its defaults. Colours are in linear light.
struct Material {
  std::string name;
  vec4 base_color{1};
  float metallic = 1;
  float roughness = 1;
  vec3 emission{0};
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
  bool unlit = false;
  std::vector<TextureUse> textures;  ///< At most one in each slot or place.
  /// Of the material, and of its `pbrMetallicRoughness`.
  Passthrough passthrough, pbr_passthrough;

  /// Null if the slot is empty.
  const TextureUse* texture(Slot slot) const;
  bool operator==(const Material&) const = default;
};

}  // namespace kiln::scene
