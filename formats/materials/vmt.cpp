#include "kiln/formats/materials/vmt.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/materials/tokens.hpp"

namespace kiln::materials {
namespace {

constexpr int deepest_patch = 10;

struct Vmt {
  std::string shader;
  std::map<std::string, std::string, std::less<>> values;  ///< By key in lower case.

  std::string value(std::string_view key) const {
    const auto entry = values.find(key);
    return entry == values.end() ? "" : entry->second;
  }
  bool is_on(std::string_view key) const { return to_number(value(key)) != 0; }
};

/// Such as [$X360], after the value that it is for.
bool is_condition(const Token& token) {
  return !token.is_quoted && (token.text.starts_with("[$") || token.text.starts_with("[!$"));
}

bool holds_on_a_pc(const Token& condition) {
  const bool names_a_pc = fold_case(condition.text).find("$win") != std::string::npos;
  return names_a_pc != condition.text.starts_with("[!");
}

/// Of the blocks within the shader's, proxies and fallbacks for old hardware are passed over.
bool applies(std::string_view block) {
  return block == "insert" || block == "replace" || block.starts_with(">=dx") ||
         block.ends_with("_dx9");
}

/// Like the engine, it forgives a missing last brace.
Vmt parse(std::string_view text) {
  const std::vector<Token> tokens = split_tokens(text, Braces::end_words);
  if (tokens.size() < 2 || !tokens[1].is('{')) {
    fail(ErrorKind::invalid, "it does not start with a shader's name and a '{{'");
  }
  Vmt vmt{fold_case(tokens[0].text)};
  std::vector<bool> open_blocks{true};  // Whether each applies.
  for (size_t at = 2; at + 1 < tokens.size() && !open_blocks.empty();) {
    const Token& key = tokens[at++];
    const Token& value = tokens[at];
    if (key.is('}')) {
      open_blocks.pop_back();
    } else if (key.is('{') || value.is('{')) {
      open_blocks.push_back(open_blocks.back() && applies(fold_case(key.text)));
      at += key.is('{') ? 0 : 1;
    } else if (!value.is('}') && value.line == key.line) {
      // A vector without quotes is several words.
      const bool is_vector = !value.is_quoted && value.text.starts_with('[');
      while (is_vector && at < tokens.size() && !tokens[at].text.ends_with(']')) ++at;
      ++at;
      const bool has_condition = at < tokens.size() && is_condition(tokens[at]);
      const bool holds = !has_condition || holds_on_a_pc(tokens[at++]);
      if (holds && open_blocks.back()) vmt.values[fold_case(key.text)] = value.text;
    }
  }
  return vmt;
}

Vmt apply_patches(Vmt vmt, const ReadInclude& read_include) {
  for (int depth = 0; vmt.shader == "patch"; ++depth) {
    const std::string name = tidy_name(vmt.value("include"));
    if (depth == deepest_patch) {
      fail(ErrorKind::invalid, "its patches include each other, or lie over {} deep",
           deepest_patch);
    }
    const std::optional<std::string> text = read_include(name);
    if (!text) fail(ErrorKind::invalid, "it patches '{}', which is missing", name);
    Vmt base = concerning(name, [&] { return parse(*text); });
    vmt.values.erase("include");
    vmt.values.merge(base.values);  // Keeps the patch's own.
    vmt.shader = base.shader;
  }
  return vmt;
}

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
  if (vmt.is_on("$alphatest")) {
    const float reference = to_number(vmt.value("$alphatestreference"));
    material.alpha_test = reference > 0 ? std::clamp(reference, 0.002F, 1.0F) : 0.5F;
  }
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

Material read_vmt(std::string name, std::string_view text, const ReadInclude& read_include) {
  const Vmt vmt = apply_patches(parse(text), read_include);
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
