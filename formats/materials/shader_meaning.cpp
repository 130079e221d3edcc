#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "kiln/formats/materials/shader_words.hpp"

namespace kiln::materials {
namespace {

bool blends_by(const Block& stage, std::string_view factor) {
  const auto [source, destination] = factors_of(stage);
  return source.ends_with(factor) || destination.ends_with(factor);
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
  for (std::string& name : sky_box_of(statement)) {
    material.images.push_back({Slot::layer, std::move(name), true});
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
  material.alpha_test = alpha_test_of(stage);
  material.inverts_alpha_test = word_after(stage, "alphafunc") == "lt128";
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
