#include <cmath>
#include <map>

#include "kiln/core/convert.hpp"
#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/models/read_model.hpp"
#include "kiln/formats/textures/read_texture.hpp"

namespace kiln {
namespace {

/// Past any set that a mesh can have.
constexpr int most_uv_sets = 8;

void read_mapping(const Json& slot, const Json& sampler, scene::Paint& paint) {
  using Wrap = scene::Paint::Wrap;
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t mode = gltf::integer_or(sampler, axis == 0 ? "wrapS" : "wrapT", gltf::repeat);
    paint.wrap[axis] = mode == gltf::clamp_to_edge     ? Wrap::clamp
                       : mode == gltf::mirrored_repeat ? Wrap::mirror
                                                       : Wrap::repeat;
  }
  int64_t set = gltf::integer_or(slot, "texCoord", 0);
  if (const Json* moved = gltf::find_path(slot, {"extensions", "KHR_texture_transform"})) {
    const auto angle = static_cast<float>(gltf::number_or(*moved, "rotation", 0));
    const scene::vec2 scale = gltf::vector_or(*moved, "scale", scene::vec2(1));
    paint.uv_transform = {scene::vec2(std::cos(angle), -std::sin(angle)) * scale.x,
                          scene::vec2(std::sin(angle), std::cos(angle)) * scale.y,
                          gltf::vector_or(*moved, "offset", scene::vec2(0))};
    set = gltf::integer_or(*moved, "texCoord", set);
  }
  paint.uv_set = static_cast<int>(std::clamp<int64_t>(set, 0, most_uv_sets));
}

std::shared_ptr<const Image> decode_picture(const scene::Picture& picture, Warnings& warnings) {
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

scene::Paints read_paints(const scene::Scene& model, Warnings& warnings) {
  scene::Paints paints;
  std::map<uint32_t, std::shared_ptr<const Image>> decoded;
  for (const scene::Material& material : model.materials) {
    const Json json = Json::parse(material.json);
    scene::Paint& paint = paints.emplace_back();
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
    for (const scene::TextureUse& use : material.textures) {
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
