#include <assimp/scene.h>

#include <cmath>
#include <map>
#include <utility>

#include "kiln/core/convert.hpp"
#include "kiln/formats/byte_reader.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/models/import.hpp"
#include "kiln/formats/read_texture.hpp"
#include "kiln/formats/write_texture.hpp"

namespace kiln {
namespace {

using importing::Import;

constexpr std::string_view base_color_slot = "pbrMetallicRoughness/baseColorTexture";
constexpr int clamp_to_edge = 33071;
constexpr int mirrored_repeat = 33648;
constexpr int repeat = 10497;

Bytes png_of(Image image) {
  MemorySink sink;
  write_texture(Texture(std::move(image)), {Container::png}, sink);
  return std::move(sink).take();
}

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
                      mesh::Material& material, Json& json, Import& import) {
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
    return mode == aiTextureMapMode_Wrap     ? repeat
           : mode == aiTextureMapMode_Mirror ? mirrored_repeat
                                             : clamp_to_edge;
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
    if (std::ranges::count(material.textures, slot->second, &mesh::TextureUse::slot) > 0) continue;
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
mesh::Material convert_material(const aiScene& scene, const aiMaterial& source, int uv_sets,
                                Import& import) {
  mesh::Material material;
  Json json = Json::Object{{"name", source.GetName().C_Str()}};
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
        std::ranges::count(material.textures, slot, &mesh::TextureUse::slot) > 0;
    return has_texture ? mesh::vec3(1) : mesh::vec3(unit(value.r), unit(value.g), unit(value.b));
  };
  // Exporters disagree on which end of the scale is clear, and nobody models what cannot be seen.
  const float stated_opacity = unit(number(AI_MATKEY_OPACITY, 1));
  const float opacity = stated_opacity > 0 ? stated_opacity : 1;
  // Blinn-Phong's exponent n is as glossy as GGX with alpha = sqrt(2 / (n + 2)).
  const float roughness = std::pow(2 / (number(AI_MATKEY_SHININESS, 0) + 2), 0.25F);
  const mesh::vec4 base(color(AI_MATKEY_COLOR_DIFFUSE, base_color_slot, aiColor3D(1)), opacity);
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

void read_mapping(const Json& slot, const Json& sampler, mesh::Paint& paint) {
  using Wrap = mesh::Paint::Wrap;
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t mode = gltf::integer_or(sampler, axis == 0 ? "wrapS" : "wrapT", repeat);
    paint.wrap[axis] = mode == clamp_to_edge     ? Wrap::clamp
                       : mode == mirrored_repeat ? Wrap::mirror
                                                 : Wrap::repeat;
  }
  int64_t set = gltf::integer_or(slot, "texCoord", 0);
  if (const Json* moved = gltf::find_path(slot, {"extensions", "KHR_texture_transform"})) {
    const auto angle = static_cast<float>(gltf::number_or(*moved, "rotation", 0));
    const mesh::vec2 scale = gltf::vector_or(*moved, "scale", mesh::vec2(1));
    paint.uv_transform = {mesh::vec2(std::cos(angle), -std::sin(angle)) * scale.x,
                          mesh::vec2(std::sin(angle), std::cos(angle)) * scale.y,
                          gltf::vector_or(*moved, "offset", mesh::vec2(0))};
    set = gltf::integer_or(*moved, "texCoord", set);
  }
  paint.uv_set = static_cast<int>(std::clamp<int64_t>(set, 0, AI_MAX_NUMBER_OF_TEXTURECOORDS));
}

std::shared_ptr<const Image> decode_picture(const mesh::Picture& picture, Warnings& warnings) {
  try {
    Image image = std::move(decode_texture(picture.bytes).texture.base());
    image.reinterpret(Content::srgb_color);
    return std::make_shared<Image>(convert(image, {}));
  } catch (const Error& error) {
    warnings.push_back(
        fmt::format("texture '{}' gives no colours: {}", picture.name, error.what()));
    return nullptr;
  }
}

}  // namespace

std::optional<uint32_t> Import::add_picture(const std::string& name, Bytes bytes) {
  const bool is_jpeg = has_magic(bytes, "\xFF\xD8\xFF");
  if (!is_jpeg && !has_magic(bytes, "\x89PNG")) {
    try {
      bytes = png_of(std::move(decode_texture(bytes, {extension_of(name)}).texture.base()));
    } catch (const Error& error) {
      warn(fmt::format("its texture '{}' is left out: {}", name, error.what()));
      return std::nullopt;
    }
  }
  const auto same = std::ranges::find(model.pictures, bytes, &mesh::Picture::bytes);
  if (same != model.pictures.end()) return same - model.pictures.begin();
  model.pictures.push_back({name, is_jpeg ? "image/jpeg" : "image/png", std::move(bytes)});
  return model.pictures.size() - 1;
}

void importing::convert_materials(const aiScene& scene, Import& import) {
  std::vector<int> uv_sets(scene.mNumMaterials, AI_MAX_NUMBER_OF_TEXTURECOORDS);
  for (const aiMesh* each : std::span(scene.mMeshes, scene.mNumMeshes)) {
    if (each->mMaterialIndex >= uv_sets.size()) continue;
    int& least = uv_sets[each->mMaterialIndex];
    least = std::min(least, static_cast<int>(each->GetNumUVChannels()));
  }
  std::map<uint32_t, uint32_t> places;
  for (mesh::Mesh& part : import.model.meshes) {
    for (mesh::Primitive& primitive : part.primitives) {
      const auto [entry, is_new] = places.try_emplace(primitive.material, places.size());
      if (is_new) {
        import.model.materials.push_back(convert_material(scene, *scene.mMaterials[entry->first],
                                                          uv_sets[entry->first], import));
      }
      primitive.material = entry->second;
    }
  }
}

mesh::Paints read_paints(const mesh::Model& model, Warnings& warnings) {
  mesh::Paints paints;
  std::map<uint32_t, std::shared_ptr<const Image>> decoded;
  for (const mesh::Material& material : model.materials) {
    const Json json = Json::parse(material.json);
    mesh::Paint& paint = paints.emplace_back();
    const Json* two_sides = json.find("doubleSided");
    paint.double_sided = two_sides != nullptr && two_sides->boolean();
    if (gltf::text_or(json, "alphaMode", "OPAQUE") != "OPAQUE") {
      paint.alpha_cutoff = static_cast<float>(gltf::number_or(json, "alphaCutoff", 0.5));
    }
    const Json* legacy =
        gltf::find_path(json, {"extensions", "KHR_materials_pbrSpecularGlossiness"});
    const Json* base = legacy != nullptr ? legacy : json.find("pbrMetallicRoughness");
    if (base == nullptr) continue;
    paint.factor = gltf::vector_or(*base, legacy != nullptr ? "diffuseFactor" : "baseColorFactor",
                                   paint.factor);
    const std::string_view key = legacy != nullptr ? "diffuseTexture" : "baseColorTexture";
    for (const mesh::TextureUse& use : material.textures) {
      if (!use.slot.ends_with(key)) continue;
      const auto [image, is_new] = decoded.try_emplace(use.picture);
      if (is_new) image->second = decode_picture(model.pictures[use.picture], warnings);
      paint.texture = image->second;
      const Json* slot = base->find(key);
      read_mapping(slot != nullptr ? *slot : Json::Object(), Json::parse(use.sampler), paint);
    }
  }
  return paints;
}

}  // namespace kiln
