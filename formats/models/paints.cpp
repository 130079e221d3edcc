#include <map>

#include "kiln/core/convert.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/models/read_model.hpp"
#include "kiln/formats/textures/read_texture.hpp"

namespace kiln {
namespace {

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

/// Older files have their colours in an extension, which viewers that know it prefer.
const scene::TextureUse* find_colors(const scene::Material& material, scene::vec4& factor) {
  const std::vector<std::string> place{"KHR_materials_pbrSpecularGlossiness", "diffuseTexture"};
  const Json* older = gltf::find_path(material.passthrough.extensions, {place.front()});
  factor = older != nullptr ? gltf::vector_or(*older, "diffuseFactor", scene::vec4(1))
                            : material.base_color;
  if (older == nullptr) return material.texture(scene::Slot::base_color);
  const auto use = std::ranges::find(material.textures, place, &scene::TextureUse::place);
  return use != material.textures.end() ? &*use : nullptr;
}

}  // namespace

scene::Paints read_paints(const scene::Scene& model, Warnings& warnings) {
  scene::Paints paints;
  std::map<uint32_t, std::shared_ptr<const Image>> decoded;
  for (const scene::Material& material : model.materials) {
    scene::Paint& paint = paints.emplace_back();
    paint.double_sided = material.double_sided;
    if (material.alpha_mode != scene::AlphaMode::opaque) paint.alpha_cutoff = material.alpha_cutoff;
    const scene::TextureUse* use = find_colors(material, paint.factor);
    if (use == nullptr) continue;
    const auto [image, is_new] =
        decoded.try_emplace(use->fallback != scene::none ? use->fallback : use->picture);
    if (is_new) image->second = decode_picture(model.pictures[image->first], warnings);
    paint.texture = image->second;
    paint.uv_set = use->uv_set;
    paint.uv_transform = use->transform.matrix();
    paint.wrap = use->sampler.wrap;
  }
  return paints;
}

}  // namespace kiln
