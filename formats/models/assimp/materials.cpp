#include <assimp/scene.h>

#include <cmath>
#include <map>
#include <utility>

#include "kiln/formats/models/assimp/convert.hpp"
#include "kiln/formats/models/phong.hpp"

namespace kiln::importing {
namespace {

using scene::Slot;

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
  if (embedded == nullptr) return import.load_picture(name);
  return import.add_picture(name.substr(name.find_last_of("/\\") + 1), file_of(*embedded));
}

bool is_moved(const aiMaterial& source, int type) {
  aiUVTransform moved;
  source.Get(AI_MATKEY_UVTRANSFORM(type, 0), moved);
  return moved.mTranslation != aiVector2D(0) || moved.mScaling != aiVector2D(1) ||
         moved.mRotation != 0;
}

/// `uv_sets` is the number that all the material's meshes have.
std::vector<scene::TextureUse> convert_textures(const aiScene& scene, const aiMaterial& source,
                                                int uv_sets, Import& import) {
  const std::map<int, Slot> slots{{aiTextureType_DIFFUSE, Slot::base_color},
                                  {aiTextureType_BASE_COLOR, Slot::base_color},
                                  {aiTextureType_NORMALS, Slot::normal},
                                  {aiTextureType_NORMAL_CAMERA, Slot::normal},
                                  {aiTextureType_EMISSIVE, Slot::emission},
                                  {aiTextureType_EMISSION_COLOR, Slot::emission},
                                  {aiTextureType_LIGHTMAP, Slot::occlusion},
                                  {aiTextureType_AMBIENT_OCCLUSION, Slot::occlusion},
                                  {aiTextureType_DIFFUSE_ROUGHNESS, Slot::roughness},
                                  {aiTextureType_SHININESS, Slot::glossiness},
                                  {aiTextureType_METALNESS, Slot::metallic},
                                  {aiTextureType_OPACITY, Slot::opacity}};
  const auto wrap = [](aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Wrap     ? scene::Wrap::repeat
           : mode == aiTextureMapMode_Mirror ? scene::Wrap::mirror
                                             : scene::Wrap::clamp;
  };
  std::vector<scene::TextureUse> uses;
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
    if (std::ranges::count(uses, slot->second, &scene::TextureUse::slot) > 0) continue;
    const std::optional<uint32_t> picture = load_picture(scene, name.C_Str(), import);
    if (!picture) continue;
    uses.push_back({.slot = slot->second,
                    .picture = *picture,
                    .sampler = {{wrap(modes[0]), wrap(modes[1])}},
                    .uv_set = std::cmp_less(uv_set, uv_sets) ? static_cast<int>(uv_set) : 0,
                    .channel = usual_channel(slot->second)});
    if (float strength = 1; slot->second == Slot::normal &&
                            source.Get(AI_MATKEY_BUMPSCALING, strength) == AI_SUCCESS &&
                            std::isnormal(strength)) {
      uses.back().strength = strength;
    }
    if (is_moved(source, type)) {
      import.warn(fmt::format("the tiling and offset of its texture '{}' are lost", name.C_Str()));
    }
  }
  return uses;
}

scene::Material convert_material(const aiScene& scene, const aiMaterial& source, int uv_sets,
                                 Import& import) {
  const auto number = [&](const char* key, unsigned type, unsigned index) {
    float value = 0;
    return source.Get(key, type, index, value) == AI_SUCCESS ? std::optional(value) : std::nullopt;
  };
  const auto color = [&](const char* key, unsigned type, unsigned index, float usual) {
    aiColor3D given;
    const bool is_given = source.Get(key, type, index, given) == AI_SUCCESS;
    return is_given ? scene::vec3(given.r, given.g, given.b) : scene::vec3(usual);
  };
  int two_sides = 0;
  source.Get(AI_MATKEY_TWOSIDED, two_sides);
  PhongMaterial phong{.name = name_of(source.GetName()),
                      .diffuse = color(AI_MATKEY_COLOR_DIFFUSE, 1),
                      .emission = color(AI_MATKEY_COLOR_EMISSIVE, 0),
                      .opacity = number(AI_MATKEY_OPACITY).value_or(1),
                      .shininess = number(AI_MATKEY_SHININESS).value_or(0),
                      .metallic = number(AI_MATKEY_METALLIC_FACTOR),
                      .roughness = number(AI_MATKEY_ROUGHNESS_FACTOR),
                      .double_sided = two_sides != 0};
  if (import.textures == Textures::read) {
    phong.textures = convert_textures(scene, source, uv_sets, import);
  }
  return to_metallic_roughness(std::move(phong));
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
  for_each_material_index(import.model, [&](uint32_t& index) {
    const auto [entry, is_new] = places.try_emplace(index, places.size());
    if (is_new) {
      import.model.materials.push_back(
          convert_material(scene, *scene.mMaterials[index], uv_sets[index], import));
    }
    index = entry->second;
  });
}

}  // namespace kiln::importing
