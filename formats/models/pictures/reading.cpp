#include "kiln/formats/models/pictures/reading.hpp"

#include "kiln/core/text.hpp"
#include "kiln/formats/gltf/members.hpp"

namespace kiln::pictures {
namespace {

using scene::AlphaMode;
using scene::Role;
using scene::Slot;

constexpr auto extension_channels = std::to_array<std::pair<std::string_view, int>>({
    {"anisotropyTexture", rgb},
    {"clearcoatNormalTexture", rgb},
    {"clearcoatRoughnessTexture", green},
    {"clearcoatTexture", red},
    {"diffuseTexture", rgb},
    {"diffuseTransmissionColorTexture", rgb},
    {"diffuseTransmissionTexture", alpha},
    {"iridescenceTexture", red},
    {"iridescenceThicknessTexture", green},
    {"sheenColorTexture", rgb},
    {"sheenRoughnessTexture", alpha},
    {"specularColorTexture", rgb},
    {"specularTexture", alpha},
    {"thicknessTexture", green},
    {"transmissionTexture", red},
});

int channels_of(Slot slot, std::string_view key) {
  if (slot == Slot::metallic_roughness) return green | blue;
  if (slot == Slot::occlusion) return red;
  if (slot != Slot::extension) return rgb;
  const auto* known =
      std::ranges::find(extension_channels, key, [](const auto& each) { return each.first; });
  return known != extension_channels.end() ? known->second : rgb | alpha;
}

/// What the alpha of a colour map is multiplied by.
float alpha_factor(const scene::Material& material, const scene::TextureUse& use) {
  if (use.slot == Slot::base_color) return material.base_color.a;
  const Json* factor =
      gltf::find_path(material.passthrough.extensions, {use.place.front(), "diffuseFactor"});
  const Json::Array values = factor != nullptr ? factor->items() : Json::Array();
  return values.size() == 4 && values[3].is_number() ? static_cast<float>(values[3].number()) : 1;
}

/// One texel beyond the edge, a mirror shows what a clamp does.
Wrap filtered_as(scene::Wrap wrap) {
  return wrap == scene::Wrap::repeat ? Wrap::repeat : Wrap::clamp;
}

}  // namespace

Reading reading_of(const scene::Material& material, const scene::TextureUse& use) {
  const std::string_view key = use.place.empty() ? std::string_view() : use.place.back();
  Reading reading{.role = use.role(),
                  .channels = channels_of(use.slot, key),
                  .wrap = {filtered_as(use.sampler.wrap[0]), filtered_as(use.sampler.wrap[1])},
                  .shows_texels = use.sampler.magnify == scene::Filter::nearest};
  // The colours of VRM's toon shader.
  if (is_one_of(key, "shadeMultiplyTexture", "matcapTexture", "rimMultiplyTexture")) {
    reading.role = Role::color;
  }
  const bool is_surface = use.slot == Slot::base_color || key == "diffuseTexture";
  if (!is_surface || material.alpha_mode == AlphaMode::opaque) return reading;
  reading.channels |= alpha;
  reading.alpha_is_opacity = true;
  if (material.alpha_mode == AlphaMode::mask) {
    const float cutoff = material.alpha_cutoff / alpha_factor(material, use);
    if (cutoff > 0 && cutoff <= 1) reading.cutoff = cutoff;
    reading.alpha_is_opacity = material.alpha_cutoff > 0;
  }
  return reading;
}

Reading merged(const Reading& a, const Reading& b) {
  // A clamp leaves a faint seam in what repeats, but a repeat brings in the far edge's colour.
  const auto wrap = [&](size_t axis) {
    return a.wrap[axis] == b.wrap[axis] ? a.wrap[axis] : Wrap::clamp;
  };
  return {.role = a.role,
          .channels = a.channels | b.channels,
          .alpha_is_opacity = a.alpha_is_opacity && b.alpha_is_opacity,
          .cutoff = a.cutoff > 0 ? a.cutoff : b.cutoff,
          .wrap = {wrap(0), wrap(1)},
          .shows_texels = a.shows_texels || b.shows_texels};
}

}  // namespace kiln::pictures
