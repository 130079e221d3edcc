#include "kiln/pipelines/recipes/pack/scenes/map_materials.hpp"

#include "kiln/core/srgb.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/models/pictures/treatment.hpp"

namespace kiln::pack {
namespace {

using scene::AlphaMode;

constexpr scene::Sampler clamped{{scene::Wrap::clamp, scene::Wrap::clamp}};

}  // namespace

MapMaterials::MapMaterials(scene::Scene& model, const SceneOrder& order,
                           std::span<const Look> looks, SceneLight light)
    : model_(model), looks_(looks), light_(light) {
  if (light == SceneLight::vertex) gray_.headroom = 2;
  for (const MaterialOrder& each : order.materials) {
    orders_.try_emplace({fold_case(each.name), each.adds}, &each);
  }
}

const MaterialOrder* MapMaterials::find(const std::string& name, bool adds) const {
  const auto found = orders_.find({fold_case(name), adds});
  if (found != orders_.end()) return found->second;
  return adds ? find(name, false) : nullptr;
}

const Look& MapMaterials::look_of(const MaterialOrder& order, Layer layer) const {
  if (order.looks.empty()) return gray_;
  return looks_[layer == Layer::second ? order.looks.back() : order.looks.front()];
}

bool MapMaterials::is_drawn(const MaterialOrder* order) const {
  return order != nullptr && order->use == MaterialOrder::Use::drawn && !look_of(*order).is_empty;
}

bool MapMaterials::is_lit(const Finish& finish) const {
  return finish.layer != Layer::glow && look_of(*finish.order, finish.layer).is_lit &&
         !finish.rendering.is_unlit;
}

void MapMaterials::set_lightmaps(std::vector<uint32_t> pictures, float intensity) {
  lightmaps_ = std::move(pictures);
  intensity_ = intensity;
}

uint32_t MapMaterials::material_for(const Finish& finish) {
  const auto [entry, is_new] = materials_.try_emplace(finish, model_.materials.size());
  if (is_new) model_.materials.push_back(make(finish));
  return entry->second;
}

uint32_t MapMaterials::add_picture(const std::string& name, const Bytes& file) {
  return model_.add_picture({name, std::string(pictures::mime_type_of(file)), file});
}

void MapMaterials::add_texture(scene::Material& material, scene::TextureUse use, const Bytes& file,
                               bool clamps) {
  if (file.empty()) return;
  use.picture = add_picture(material.name, file);
  if (clamps) use.sampler = clamped;
  material.textures.push_back(std::move(use));
}

void MapMaterials::add_engine_textures(scene::Material& material, const Look& look, int page) {
  constexpr float dielectric = 0.04F;  // The reflectance that a specular colour multiplies.
  Json& extensions = material.passthrough.extensions;
  add_texture(material, {.slot = scene::Slot::normal}, look.normal, look.clamps);
  add_texture(material, {.slot = scene::Slot::emission}, look.glow, look.clamps);
  if (!look.glow.empty()) material.emission = scene::vec3(1);
  if (!look.specular.empty()) {
    constexpr const char* specular = "KHR_materials_specular";
    extensions[specular]["specularColorFactor"] = Json::Array(3, 1 / dielectric);
    add_texture(material,
                {.slot = scene::Slot::extension, .place = {specular, "specularColorTexture"}},
                look.specular, look.clamps);
  }
  if (lightmaps_.empty()) return;
  // Without mips, which would mix faces.
  constexpr scene::Sampler sampler{clamped.wrap, scene::Filter::linear, scene::Filter::linear};
  extensions["MOZ_lightmap"]["intensity"] = intensity_;
  material.textures.push_back({.slot = scene::Slot::extension,
                               .picture = lightmaps_[page],
                               .sampler = sampler,
                               .uv_set = 1,
                               .place = {"MOZ_lightmap"}});
}

scene::Material MapMaterials::make(const Finish& finish) {
  const MaterialOrder& order = *finish.order;
  const Look& look = look_of(order, finish.layer);
  scene::Material material{.name = order.name,
                           .metallic = 0,
                           .roughness = look.specular.empty() ? 1 : 0.5F,
                           .alpha_mode = look.alpha_mode,
                           .alpha_cutoff = look.alpha_cutoff,
                           .double_sided = order.is_two_sided,
                           .unlit = light_ == SceneLight::vertex || !is_lit(finish),
                           .passthrough = {order.extras}};
  if (look.color.empty())
    material.base_color = scene::vec4(srgb_to_linear(look.mean[0] * look.headroom));
  material.base_color.a = finish.rendering.opacity;
  const bool fades =
      order.fading == multipass::Fading::in || order.fading == multipass::Fading::out;
  if (finish.layer != Layer::base || finish.rendering.opacity < 1 ||
      (fades && look.alpha_mode != AlphaMode::mask)) {
    material.alpha_mode = AlphaMode::blend;
  }
  if (finish.layer != Layer::base) {
    material.passthrough.extras["layer"] = finish.layer == Layer::glow ? "glow" : "second";
  }
  add_texture(material, {}, finish.layer == Layer::glow ? look.glow : look.color, look.clamps);
  if (!material.unlit) add_engine_textures(material, look, finish.page);
  return material;
}

}  // namespace kiln::pack
