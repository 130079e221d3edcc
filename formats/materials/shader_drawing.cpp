#include <fmt/ranges.h>

#include <cmath>
#include <glm/mat3x3.hpp>
#include <numbers>

#include "kiln/core/text.hpp"
#include "kiln/formats/materials/drawing.hpp"
#include "kiln/formats/materials/shader_words.hpp"
#include "kiln/multipass/blending.hpp"

namespace kiln::materials {
namespace {

using multipass::Factor;
using multipass::Light;
using multipass::Stage;
using multipass::VertexAlpha;

/// Engines stop at 8.
constexpr size_t most_stages = 16;

/// In the order of `Factor`.
constexpr auto factor_names = std::to_array<std::string_view>(
    {"gl_zero", "gl_one", "gl_src_color", "gl_one_minus_src_color", "gl_src_alpha",
     "gl_one_minus_src_alpha", "gl_dst_color", "gl_one_minus_dst_color", "gl_dst_alpha",
     "gl_one_minus_dst_alpha"});

/// Engines take an unknown one for GL_ONE.
Factor factor_named(std::string_view name) {
  const auto* found = std::ranges::find(factor_names, name);
  return found != factor_names.end() ? static_cast<Factor>(found - factor_names.begin())
                                     : Factor::one;
}

std::string line_of(const Statement& statement) {
  return fmt::format("{} {}", statement.keyword, fmt::join(statement.arguments, " "));
}

/// With zeros for those that are missing.
std::vector<float> numbers_of(const Statement& statement, size_t count) {
  std::vector<float> numbers = numbers_in(line_of(statement));
  numbers.resize(count);
  return numbers;
}

/// At `t` of its period.
float wave_at(std::string_view form, float t) {
  if (form == "square") return t < 0.5F ? 1 : -1;
  if (form == "sawtooth") return t;
  if (form == "inversesawtooth") return 1 - t;
  const float sine = std::sin(2 * std::numbers::pi_v<float> * t);
  return form == "triangle" ? std::asin(sine) * 2 / std::numbers::pi_v<float> : sine;
}

/// Of `wave FORM base amplitude phase frequency`, as a colour holds it.
float mean_of_wave(const Statement& statement) {
  constexpr int steps = 32;
  const std::vector<float> numbers = numbers_of(statement, 4);
  float sum = 0;
  for (int step = 0; step < steps; ++step) {
    const float t = numbers[3] != 0 ? (static_cast<float>(step) + 0.5F) / steps : numbers[2];
    sum += std::clamp(numbers[0] + numbers[1] * wave_at(statement.word(1), t - std::floor(t)), 0.0F,
                      1.0F);
  }
  return sum / steps;
}

void read_color(const Statement& statement, Stage& stage) {
  const std::string kind = statement.word();
  if (kind == "wave") std::fill_n(stage.color.begin(), 3, mean_of_wave(statement));
  if (is_one_of(kind, "const", "constant"))
    std::ranges::copy(numbers_of(statement, 3), stage.color.begin());
  if (stage.light == Light::none && is_one_of(kind, "vertex", "exactvertex", "lightingdiffuse")) {
    stage.light = Light::vertex;
  }
  if (kind == "vertex") stage.vertex_alpha = VertexAlpha::as_is;
}

void read_alpha(const Statement& statement, Stage& stage) {
  constexpr float usual_highlight = 0.1F;
  const std::string kind = statement.word();
  stage.vertex_alpha = kind == "vertex" ? VertexAlpha::as_is : VertexAlpha::unused;
  if (kind == "oneminusvertex") stage.vertex_alpha = VertexAlpha::inverted;
  if (kind == "wave") stage.color[3] = mean_of_wave(statement);
  if (is_one_of(kind, "const", "constant")) stage.color[3] = numbers_of(statement, 1)[0];
  if (kind == "lightingspecular") stage.color[3] = usual_highlight;
}

multipass::UvMap uvs_of(const Block& stage) {
  glm::mat3 uvs(1);
  for (const Statement& statement : stage.statements) {
    if (statement.keyword != "tcmod") continue;
    const std::vector<float> n = numbers_of(statement, 6);
    if (statement.word() == "scale") uvs = glm::mat3(n[0], 0, 0, 0, n[1], 0, 0, 0, 1) * uvs;
    if (statement.word() == "transform") {
      uvs = glm::mat3(n[0], n[1], 0, n[2], n[3], 0, n[4], n[5], 1) * uvs;
    }
    if (statement.word() == "stretch" && n[0] != 0) {
      const float shift = 0.5F - 0.5F / n[0];
      uvs = glm::mat3(1 / n[0], 0, 0, 0, 1 / n[0], 0, shift, shift, 1) * uvs;
    }
  }
  const multipass::UvMap columns{uvs[0].x, uvs[0].y, uvs[1].x, uvs[1].y, uvs[2].x, uvs[2].y};
  const bool is_sane =
      std::ranges::all_of(columns, [](float each) { return std::abs(each) < 1e6F; });
  return is_sane ? columns : multipass::same_uvs;
}

Stage stage_of(const Block& block, Drawing& drawing) {
  Stage stage{.uvs = uvs_of(block)};
  const std::vector<std::string> images = images_of(block);
  if (draws_light(block) || block.find("diffusemap") != nullptr) stage.light = Light::page;
  if (!images.empty() && !draws_light(block)) stage.image = drawing.add_image(images.front());
  if (word_after(block, "map").ends_with("black")) stage.color = {0, 0, 0, 1};
  if (const Statement* color = block.find("rgbgen")) read_color(*color, stage);
  if (const Statement* alpha = block.find("alphagen")) read_alpha(*alpha, stage);
  const auto [source, destination] = factors_of(block);
  stage.source = factor_named(source);
  stage.destination = factor_named(destination);
  if (const std::optional<float> least = alpha_test_of(block)) {
    stage.alpha_range[word_after(block, "alphafunc") == "lt128" ? 1 : 0] = *least;
  }
  stage.needs_equal_depth = word_after(block, "depthfunc") == "equal";
  stage.clamps = block.find("clampmap") != nullptr || block.find("clampanimmap") != nullptr;
  stage.is_reflection = is_reflection(block);
  return stage;
}

multipass::Sky sky_of(const Statement& parameters, Drawing& drawing) {
  multipass::Sky sky{.clouds = std::exchange(drawing.stages, {})};
  for (const std::string& name : sky_box_of(parameters)) {
    sky.box.push_back({.image = drawing.add_image(name), .clamps = true});
  }
  if (const float height = to_number(parameters.word(1)); height > 0 && height < 1e6F) {
    sky.cloud_height = height;
  }
  return sky;
}

/// A volume of fog shows as its surface does from above.
Stage fog_stage(const Statement& parameters) {
  const std::vector<float> n = numbers_of(parameters, 4);
  return {.color = {n[0], n[1], n[2], std::clamp(128 / std::max(n[3], 1.0F), 0.1F, 0.9F)},
          .source = Factor::source_alpha,
          .destination = Factor::one_minus_source_alpha};
}

void note_rules(const Block& block, Drawing& drawing) {
  for (const Statement& each : block.statements) {
    const std::string word = each.word();
    const bool is_kept =
        is_one_of(each.keyword, "tcmod", "animmap", "deformvertexes", "fogparms", "portal",
                  "videomap") ||
        (is_one_of(each.keyword, "tcgen", "texgen") && word != "lightmap" && word != "base") ||
        (is_one_of(each.keyword, "rgbgen", "alphagen") &&
         is_one_of(word, "wave", "lightingspecular", "portal", "entity"));
    if (is_kept) drawing.rules.push_back(line_of(each));
  }
}

}  // namespace

Drawing drawing_of(const Shader& shader) {
  Drawing drawing;
  note_rules(shader, drawing);
  if (const Statement* image = shader.find("diffusemap");
      image != nullptr && !image->arguments.empty()) {
    drawing.stages.push_back(multipass::lit_stage(drawing.add_image(image->arguments[0])));
  }
  bool has_light = false;
  for (const Block& block : shader.stages) {
    if (drawing.stages.size() == most_stages) break;
    // Further pages hold the styles that flicker or switch.
    if (draws_light(block) ? std::exchange(has_light, true) && !is_lightmap(block)
                           : declared_slot(block).has_value()) {
      continue;
    }
    drawing.stages.push_back(stage_of(block, drawing));
    note_rules(block, drawing);
  }
  if (const Statement* fog = shader.find("fogparms"))
    drawing.stages.insert(drawing.stages.begin(), fog_stage(*fog));
  if (const Statement* sky = shader.find("skyparms")) drawing.sky = sky_of(*sky, drawing);
  drawing.is_decal = shader.find("polygonoffset") != nullptr;
  drawing.shows_back = word_after(shader, "cull").starts_with("back");
  drawing.faces_the_eye = word_after(shader, "deformvertexes").starts_with("autosprite");
  return drawing;
}

}  // namespace kiln::materials
