#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "kiln/formats/materials/shader_script.hpp"

namespace kiln::materials {
namespace {

/// Daemon's keywords, which are also what ioquake3's `stage` takes.
constexpr auto slot_keywords = std::to_array<std::pair<std::string_view, Slot>>({
    {"normalmap", Slot::normal},
    {"bumpmap", Slot::normal},
    {"normalheightmap", Slot::normal},
    {"normalparallaxmap", Slot::normal},
    {"heightmap", Slot::height},
    {"specularmap", Slot::specular},
    {"physicalmap", Slot::specular},
    {"glowmap", Slot::glow},
});

std::optional<Slot> slot_named(std::string_view keyword) {
  for (const auto& [name, slot] : slot_keywords) {
    if (name == keyword) return slot;
  }
  return std::nullopt;
}

std::string word_after(const Block& block, std::string_view keyword) {
  const Statement* statement = block.find(keyword);
  return statement != nullptr ? statement->word() : "";
}

/// Without the images that engines make themselves: $lightmap, *white, _black.
bool names_a_file(std::string_view name) {
  return !name.empty() && name != "-" && name.find_first_of("$*_") != 0;
}

/// One image, or the frames of an animation.
std::vector<std::string> images_of(const Block& stage) {
  std::vector<std::string> names;
  for (const auto& [keyword, arguments, extent] : stage.statements) {
    if (arguments.empty()) continue;
    if (keyword == "map" || keyword == "clampmap" || keyword == "diffusemap") {
      names = {arguments[0]};
    } else if (keyword == "animmap" || keyword == "clampanimmap") {
      names.assign(arguments.begin() + 1, arguments.end());
    }
  }
  std::erase_if(names, [](const std::string& name) { return !names_a_file(name); });
  return names;
}

/// The factors of source and destination.
std::pair<std::string, std::string> factors_of(const Block& stage) {
  const Statement* blend = stage.find("blendfunc");
  if (blend == nullptr) blend = stage.find("blend");
  if (blend == nullptr) return {"gl_one", "gl_zero"};
  if (blend->word() == "add") return {"gl_one", "gl_one"};
  if (blend->word() == "filter") return {"gl_dst_color", "gl_zero"};
  if (blend->word() == "blend") return {"gl_src_alpha", "gl_one_minus_src_alpha"};
  return {blend->word(0), blend->word(1)};
}

bool blends_by(const Block& stage, std::string_view factor) {
  const auto [source, destination] = factors_of(stage);
  return source.ends_with(factor) || destination.ends_with(factor);
}

bool is_reflection(const Block& stage) {
  return word_after(stage, "tcgen") == "environment" ||
         word_after(stage, "texgen") == "environment";
}

/// What a stage says that it is, if not colour.
std::optional<Slot> declared_slot(const Block& stage) {
  if (draws_light(stage)) return Slot::light;
  return slot_named(word_after(stage, stage.find("stage") != nullptr ? "stage" : "blend"));
}

bool draws_color(const Block& stage) { return !images_of(stage).empty() && !declared_slot(stage); }

Slot slot_of(const Block& stage, const Block* albedo) {
  if (&stage == albedo) return Slot::albedo;
  if (const std::optional<Slot> slot = declared_slot(stage)) return *slot;
  if (is_reflection(stage)) return Slot::layer;
  if (blend_of(stage) == Blend::add) return Slot::glow;
  const std::string alpha = word_after(stage, "alphagen");
  return alpha == "vertex" || alpha == "oneminusvertex" ? Slot::second_albedo : Slot::layer;
}

void read_surface_parameter(const std::string& word, Material& material) {
  const auto become = [&](Kind kind) {
    if (material.kind == Kind::solid || kind < material.kind) material.kind = kind;
  };
  if (word == "sky") become(Kind::sky);
  if (word == "water" || word == "slime" || word == "lava") become(Kind::liquid);
  if (word == "fog") become(Kind::fog);
  if (word == "nodraw") become(Kind::tool);
  if (word == "metalsteps") material.surface = "metal";
  if (word == "dust") material.surface = "dirt";
}

void read_sky_box(const Statement& statement, Material& material) {
  material.kind = Kind::sky;
  // Early compilers took these two words for the shape of the clouds, and old scripts keep them.
  const std::string box = statement.word();
  if (!names_a_file(box) || box == "full" || box == "half") return;
  for (const char* side : {"_rt", "_lf", "_bk", "_ft", "_up", "_dn"}) {
    material.images.push_back({Slot::layer, statement.arguments[0] + side, true});
  }
}

/// Daemon takes these both in a stage and outside.
void read_named_maps(const Block& block, Material& material) {
  for (const Statement& statement : block.statements) {
    const std::optional<Slot> slot = slot_named(statement.keyword);
    if (slot && names_a_file(statement.word())) {
      material.images.push_back({*slot, statement.arguments[0]});
    }
    if (statement.keyword == "normalformat") {
      material.has_directx_green = statement.word(1).starts_with('-');
    }
  }
}

void read_general_statements(const Shader& shader, Material& material) {
  for (const Statement& statement : shader.statements) {
    const std::string word = statement.word();
    if (statement.keyword == "surfaceparm") read_surface_parameter(word, material);
    if (statement.keyword == "skyparms") read_sky_box(statement, material);
    if (statement.keyword == "q3map_surfacelight") material.light = to_number(word);
    if (statement.keyword == "cull") {
      material.is_two_sided = word == "none" || word == "twosided" || word == "disable";
    }
    if (statement.keyword == "diffusemap" && names_a_file(word)) {
      material.images.push_back({Slot::albedo, statement.arguments[0]});
    }
  }
  read_named_maps(shader, material);
}

void read_alpha_test(const Block& stage, Material& material) {
  const std::string test = word_after(stage, "alphafunc");
  if (test == "gt0") material.alpha_test = 0.002F;  // Half of an 8-bit step.
  if (test == "ge128" || test == "lt128") material.alpha_test = 0.5F;
  if (test == "ge192") material.alpha_test = 0.75F;
  material.inverts_alpha_test = test == "lt128";
}

void read_motion(const Block& stage, Material& material) {
  material.frame_rate = to_number(word_after(stage, "animmap"));
  for (const Statement& statement : stage.statements) {
    if (statement.keyword != "tcmod") continue;
    material.tc_mods.push_back(fmt::format("{}", fmt::join(statement.arguments, " ")));
  }
}

}  // namespace

Blend blend_of(const Block& stage) {
  const auto [source, destination] = factors_of(stage);
  if (source == "gl_one" && destination == "gl_zero") return Blend::opaque;
  if (source == "gl_dst_color" || source == "gl_zero") return Blend::multiply;
  if (destination == "gl_one" || destination == "gl_one_minus_src_color") return Blend::add;
  return blends_by(stage, "src_alpha") ? Blend::alpha : Blend::opaque;
}

bool is_lightmap(const Block& stage) { return word_after(stage, "map") == "$lightmap"; }

bool draws_light(const Block& stage) {
  return is_lightmap(stage) || word_after(stage, "tcgen") == "lightmap" ||
         word_after(stage, "texgen") == "lightmap";
}

bool has_own_page(const Shader& shader) {
  const auto first = std::ranges::find_if(shader.stages, draws_light);
  return first != shader.stages.end() && !images_of(*first).empty();
}

const Block* albedo_stage(const Shader& shader) {
  const auto rank = [&](const Block& stage) {
    return std::tuple(
        stage.find("diffusemap") != nullptr, slot_of(stage, nullptr) != Slot::second_albedo,
        key_of(images_of(stage).front()) == key_of(shader.name), stage.find("tcmod") == nullptr);
  };
  const Block* best = nullptr;
  for (const Block& stage : shader.stages) {
    if (!draws_color(stage) || is_reflection(stage) || blend_of(stage) == Blend::add) continue;
    if (best == nullptr || rank(stage) > rank(*best)) best = &stage;
  }
  return best;
}

Material describe(const Shader& shader) {
  Material material{shader.name};
  read_general_statements(shader, material);
  const Block* albedo = material.find(Slot::albedo) == nullptr ? albedo_stage(shader) : nullptr;
  // A later stage can read the alpha that an earlier one left on the screen.
  const bool leaves_alpha = std::ranges::any_of(
      shader.stages, [](const Block& stage) { return blends_by(stage, "dst_alpha"); });
  for (const Block& stage : shader.stages) {
    const bool reads_alpha =
        leaves_alpha || blends_by(stage, "src_alpha") || stage.find("alphafunc") != nullptr;
    for (std::string& name : images_of(stage)) {
      material.images.push_back({slot_of(stage, albedo), std::move(name),
                                 stage.find("clampmap") != nullptr, reads_alpha});
    }
    read_named_maps(stage, material);
  }
  if (albedo != nullptr) read_motion(*albedo, material);
  // Only the first stage meets the scene. A later one's holes show the colours before it.
  const auto first_color = std::ranges::find_if(shader.stages, draws_color);
  if (first_color != shader.stages.end()) read_alpha_test(*first_color, material);
  if (!shader.stages.empty()) {
    material.blend = blend_of(shader.stages.front());
  } else if (material.images.empty() && material.kind == Kind::solid) {
    material.kind = Kind::tool;
  }
  return material;
}

}  // namespace kiln::materials
