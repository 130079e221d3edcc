#include "kiln/formats/materials/vmt.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln::materials {
namespace {

constexpr auto texture_keys = std::to_array<std::pair<std::string_view, Slot>>({
    {"$basetexture", Slot::albedo},
    {"$basetexture2", Slot::second_albedo},
    {"$bumpmap", Slot::normal},
    {"$normalmap", Slot::normal},
    {"$bumpmap2", Slot::normal},
    {"$envmapmask", Slot::specular},
    {"$phongexponenttexture", Slot::specular},
    {"$selfillummask", Slot::glow},
    {"$detail", Slot::layer},
    {"$texture2", Slot::layer},
    {"$hdrbasetexture", Slot::layer},
    {"$hdrcompressedtexture", Slot::mask},
    {"$blendmodulatetexture", Slot::mask},
});

Kind kind_of(const Vmt& vmt) {
  if (vmt.shader.starts_with("sky") || vmt.is_on("%compilesky") || vmt.is_on("%compile2dsky")) {
    return Kind::sky;
  }
  if (vmt.shader.starts_with("water") || vmt.is_on("%compilewater") || vmt.is_on("%compileslime")) {
    return Kind::liquid;
  }
  constexpr std::array tool_keys{"%compilenodraw", "%compiletrigger", "%compileclip",
                                 "%compilehint",   "%compileskip",    "%playerclip"};
  const bool is_tool = std::ranges::any_of(tool_keys, [&](auto key) { return vmt.is_on(key); });
  return is_tool ? Kind::tool : Kind::solid;
}

void read_transparency(const Vmt& vmt, Material& material) {
  if (vmt.is_on("$translucent")) material.blend = Blend::alpha;
  if (vmt.is_on("$additive")) material.blend = Blend::add;
  if (vmt.shader.ends_with("modulate")) material.blend = Blend::multiply;
  material.alpha_test = alpha_test_of(vmt);
}

void read_textures(const Vmt& vmt, Material& material) {
  const bool reads_alpha = vmt.is_on("$translucent") || material.alpha_test ||
                           material.glows_by_alpha || material.specular_in_alpha_of == Slot::albedo;
  for (auto [key, slot] : texture_keys) {
    const std::string name = vmt.value(key);
    if (name.empty() || fold_case(name).starts_with("_rt_")) continue;  // A render target.
    // A self-shadowing bump map holds three intensities, and water's holds offsets.
    if (key.starts_with("$bumpmap") && (vmt.is_on("$ssbump") || material.kind == Kind::liquid)) {
      slot = Slot::mask;
    }
    if (slot == Slot::albedo && material.blend == Blend::add) slot = Slot::glow;
    material.images.push_back({slot, fmt::format("materials/{}.vtf", without_image_extension(name)),
                               false, slot == Slot::layer || reads_alpha});
  }
}

}  // namespace

std::optional<float> alpha_test_of(const Vmt& vmt) {
  if (!vmt.is_on("$alphatest")) return std::nullopt;
  const float reference = to_number(vmt.value("$alphatestreference"));
  return reference > 0 ? std::clamp(reference, 0.002F, 1.0F) : 0.7F;
}

Material read_vmt(std::string name, std::string_view text, const ReadInclude& read_include) {
  return describe(std::move(name), parse_vmt(text, read_include));
}

Material describe(std::string name, const Vmt& vmt) {
  Material material{std::move(name), kind_of(vmt), fold_case(vmt.value("$surfaceprop"))};
  // Source has a dozen metals: metalgrate, metalvent, solidmetal.
  if (material.surface.find("metal") != std::string::npos) material.surface = "metal";
  material.is_two_sided = vmt.is_on("$nocull");
  material.glows_by_alpha = vmt.is_on("$selfillum") && vmt.value("$selfillummask").empty();
  if (vmt.is_on("$normalmapalphaenvmapmask")) material.specular_in_alpha_of = Slot::normal;
  if (vmt.is_on("$basealphaenvmapmask") || vmt.is_on("$basemapalphaphongmask")) {
    material.specular_in_alpha_of = Slot::albedo;
  }
  read_transparency(vmt, material);
  read_textures(vmt, material);
  return material;
}

}  // namespace kiln::materials
