#pragma once

#include <array>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/scene.hpp"

// How glTF spells a material.
namespace kiln::gltf {

struct SlotName {
  scene::Slot slot;
  std::string_view key;
  bool is_pbr;                ///< It lies within `pbrMetallicRoughness`.
  std::string_view strength;  ///< The key of that, if it has one.
};

/// In the order of `Slot`.
inline constexpr auto slot_names = std::to_array<SlotName>({
    {scene::Slot::base_color, "baseColorTexture", true, ""},
    {scene::Slot::metallic_roughness, "metallicRoughnessTexture", true, ""},
    {scene::Slot::normal, "normalTexture", false, "scale"},
    {scene::Slot::occlusion, "occlusionTexture", false, "strength"},
    {scene::Slot::emission, "emissiveTexture", false, ""},
});

/// In the order of `AlphaMode`.
inline constexpr std::array<std::string_view, 3> alpha_modes{"OPAQUE", "MASK", "BLEND"};

struct ImageExtension {
  std::string_view name;
  std::string_view mime_type;
};

inline constexpr auto image_extensions = std::to_array<ImageExtension>({
    {"KHR_texture_basisu", "image/ktx2"},
    {"EXT_texture_webp", "image/webp"},
    {"EXT_texture_avif", "image/avif"},
});

/// The extension that a texture needs to name the picture. Empty for PNG and JPEG.
std::string_view extension_for(const scene::Picture& picture);

/// The path below a GLB file by which the file layer serves that image: "images/3.png". It goes by
/// the index, since names need be neither given nor distinct. Empty if the image lies elsewhere.
std::string embedded_image_name(const Json& root, size_t index);

/// Adds the scene's pictures and materials, under the indices that they have in it.
void add_materials(GlbBuilder& glb, const scene::Scene& model);

}  // namespace kiln::gltf
