#include <assimp/scene.h>

#include <cmath>
#include <map>
#include <utility>

#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/models/assimp/convert.hpp"

namespace kiln::importing {
namespace {

constexpr std::string_view base_color_slot = "pbrMetallicRoughness/baseColorTexture";

/// Without a height it is a whole file, and otherwise BGRA texels.
Bytes file_of(const aiTexture& texture) {
  if (texture.mHeight == 0) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(texture.pcData);
    return {bytes, bytes + texture.mWidth};
  }
  Image image(static_cast<int>(texture.mWidth), static_cast<int>(texture.mHeight), {});
  uint8_t* out = image.row(0);
  for (const aiTexel& texel : std::span(texture.pcData, image.texel_count())) {
    out = std::ranges::copy(std::array{texel.r, texel.g, texel.b, texel.a}, out).out;
  }
  return png_of(std::move(image));
}

std::optional<uint32_t> load_picture(const aiScene& scene, const std::string& name,
                                     Import& import) {
  const aiTexture* embedded = scene.GetEmbeddedTexture(name.c_str());
  std::optional<Bytes> bytes = embedded != nullptr ? file_of(*embedded) : import.side_file(name);
  if (bytes)
    return import.add_picture(name.substr(name.find_last_of("/\\") + 1), std::move(*bytes));
  import.warn(fmt::format("its texture '{}' is missing", name));
  return std::nullopt;
}

bool is_moved(const aiMaterial& source, int type) {
  aiUVTransform moved;
  source.Get(AI_MATKEY_UVTRANSFORM(type, 0), moved);
  return moved.mTranslation != aiVector2D(0) || moved.mScaling != aiVector2D(1) ||
         moved.mRotation != 0;
}

/// Adds the textures to `material`, and to `json` the UV set of each that does not use the first.
void convert_textures(const aiScene& scene, const aiMaterial& source, int uv_sets,
                      scene::Material& material, Json& json, Import& import) {
  const std::map<int, std::string_view> slots{
      {aiTextureType_DIFFUSE, base_color_slot},
      {aiTextureType_BASE_COLOR, base_color_slot},
      {aiTextureType_NORMALS, "normalTexture"},
      {aiTextureType_NORMAL_CAMERA, "normalTexture"},
      {aiTextureType_EMISSIVE, "emissiveTexture"},
      {aiTextureType_EMISSION_COLOR, "emissiveTexture"},
      {aiTextureType_LIGHTMAP, "occlusionTexture"},
      {aiTextureType_AMBIENT_OCCLUSION, "occlusionTexture"}};
  const auto wrap = [](aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Wrap     ? gltf::repeat
           : mode == aiTextureMapMode_Mirror ? gltf::mirrored_repeat
                                             : gltf::clamp_to_edge;
  };
  for (int type = aiTextureType_DIFFUSE; type <= AI_TEXTURE_TYPE_MAX; ++type) {
    aiString name;
    unsigned uv_set = 0;
    std::array<aiTextureMapMode, 3> modes{};
    if (source.GetTexture(static_cast<aiTextureType>(type), 0, &name, nullptr, &uv_set, nullptr,
                          nullptr, modes.data()) != AI_SUCCESS ||
        name.length == 0)
      continue;
    const auto slot = slots.find(type);
    if (slot == slots.end()) {
      import.warn(fmt::format("its texture '{}' is left out, as glTF has no place for its kind",
                              name.C_Str()));
      continue;
    }
    if (std::ranges::count(material.textures, slot->second, &scene::TextureUse::slot) > 0) continue;
    const std::optional<uint32_t> picture = load_picture(scene, name.C_Str(), import);
    if (!picture) continue;
    const Json sampler = Json::Object{{"wrapS", wrap(modes[0])}, {"wrapT", wrap(modes[1])}};
    material.textures.push_back({std::string(slot->second), *picture, sampler.dump()});
    if (uv_set > 0 && std::cmp_less(uv_set, uv_sets)) {
      gltf::member_at(json, slot->second)["texCoord"] = uv_set;
    }
    if (is_moved(source, type)) {
      import.warn(fmt::format("the tiling and offset of its texture '{}' are lost", name.C_Str()));
    }
  }
}

/// `uv_sets` is the number that all its meshes have.
scene::Material convert_material(const aiScene& scene, const aiMaterial& source, int uv_sets,
                                 Import& import) {
  scene::Material material;
  Json json = Json::Object{{"name", name_of(source.GetName())}};
  if (import.textures == Textures::read)
    convert_textures(scene, source, uv_sets, material, json, import);
  const auto unit = [](float value) { return value > 0 ? std::min(value, 1.0F) : 0; };
  const auto number = [&](const char* key, unsigned type, unsigned index, float value) {
    source.Get(key, type, index, value);
    return value;
  };
  // In the older formats a texture takes the colour's place.
  const auto color = [&](const char* key, unsigned type, unsigned index, std::string_view slot,
                         aiColor3D value) {
    // Where it finds no colour, Assimp writes black.
    if (aiColor3D given; source.Get(key, type, index, given) == AI_SUCCESS) value = given;
    const bool has_texture =
        std::ranges::count(material.textures, slot, &scene::TextureUse::slot) > 0;
    return has_texture ? scene::vec3(1) : scene::vec3(unit(value.r), unit(value.g), unit(value.b));
  };
  // Exporters disagree on which end of the scale is clear, and nobody models what cannot be seen.
  const float stated_opacity = unit(number(AI_MATKEY_OPACITY, 1));
  const float opacity = stated_opacity > 0 ? stated_opacity : 1;
  // Blinn-Phong's exponent n is as glossy as GGX with alpha = sqrt(2 / (n + 2)).
  const float roughness = std::pow(2 / (number(AI_MATKEY_SHININESS, 0) + 2), 0.25F);
  const scene::vec4 base(color(AI_MATKEY_COLOR_DIFFUSE, base_color_slot, aiColor3D(1)), opacity);
  Json& pbr = json["pbrMetallicRoughness"];
  pbr["baseColorFactor"] = gltf::json_of(base);
  pbr["metallicFactor"] = unit(number(AI_MATKEY_METALLIC_FACTOR, 0));
  pbr["roughnessFactor"] = unit(number(AI_MATKEY_ROUGHNESS_FACTOR, roughness));
  json["emissiveFactor"] =
      gltf::json_of(color(AI_MATKEY_COLOR_EMISSIVE, "emissiveTexture", aiColor3D(0)));
  if (opacity < 1) json["alphaMode"] = "BLEND";
  if (int both = 0; source.Get(AI_MATKEY_TWOSIDED, both) == AI_SUCCESS && both != 0)
    json["doubleSided"] = true;
  material.json = json.dump();
  return material;
}

}  // namespace

void convert_materials(const aiScene& scene, Import& import) {
  std::vector<int> uv_sets(scene.mNumMaterials, AI_MAX_NUMBER_OF_TEXTURECOORDS);
  for (const aiMesh* each : std::span(scene.mMeshes, scene.mNumMeshes)) {
    if (each->mMaterialIndex >= uv_sets.size()) continue;
    int& least = uv_sets[each->mMaterialIndex];
    least = std::min(least, static_cast<int>(each->GetNumUVChannels()));
  }
  std::map<uint32_t, uint32_t> places;
  for (scene::Mesh& part : import.model.meshes) {
    for (scene::Primitive& primitive : part.primitives) {
      const auto [entry, is_new] = places.try_emplace(primitive.material, places.size());
      if (is_new) {
        import.model.materials.push_back(convert_material(scene, *scene.mMaterials[entry->first],
                                                          uv_sets[entry->first], import));
      }
      primitive.material = entry->second;
    }
  }
}

}  // namespace kiln::importing
