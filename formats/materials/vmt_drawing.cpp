#include <fmt/format.h>

#include <cmath>
#include <glm/mat2x2.hpp>
#include <glm/trigonometric.hpp>

#include "kiln/core/text.hpp"
#include "kiln/formats/materials/drawing.hpp"
#include "kiln/formats/materials/vmt.hpp"

namespace kiln::materials {
namespace {

using multipass::Factor;
using multipass::Light;
using multipass::Stage;

/// "center .5 .5 scale 1 1 rotate 0 translate 0 0".
multipass::UvMap uvs_of(const Vmt& vmt, std::string_view key) {
  const std::vector<float> n = numbers_in(vmt.value(key));
  if (n.size() != 7) return multipass::same_uvs;
  const float angle = glm::radians(n[4]);
  const glm::mat2 linear =
      glm::mat2(std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle)) *
      glm::mat2(n[2], 0, 0, n[3]);
  const glm::vec2 center(n[0], n[1]);
  const glm::vec2 shift = center + glm::vec2(n[5], n[6]) - linear * center;
  return {linear[0].x, linear[0].y, linear[1].x, linear[1].y, shift.x, shift.y};
}

/// "[1 .5 0]", "{255 128 0}", or one number for gray.
void tint(const Vmt& vmt, std::string_view key, Stage& stage) {
  const std::string text = vmt.value(key);
  const std::vector<float> numbers = numbers_in(text);
  for (size_t c = 0; c < 3 && !numbers.empty(); ++c) {
    stage.color[c] *=
        numbers[std::min(c, numbers.size() - 1)] / (text.starts_with('{') ? 255.0F : 1.0F);
  }
}

void blend_by_alpha(Stage& stage) {
  stage.source = Factor::source_alpha;
  stage.destination = Factor::one_minus_source_alpha;
}

class VmtDrawing {
 public:
  explicit VmtDrawing(const Vmt& vmt) : vmt_(vmt) {}

  Drawing read() && {
    if (vmt_.shader.starts_with("water") || vmt_.shader.starts_with("refract")) {
      add_clear_surface();
    } else if (!vmt_.is_on("$no_draw")) {
      add_surface();
    }
    drawing_.is_decal = vmt_.is_on("$decal");
    if (const float scale = to_number(vmt_.value("$decalscale")); scale > 0)
      drawing_.decal_scale = scale;
    for (const char* key : {"$envmap", "$detail", "$blendmodulatetexture", "$refractamount"}) {
      if (!vmt_.value(key).empty())
        drawing_.rules.push_back(fmt::format("{} {}", key, vmt_.value(key)));
    }
    return std::move(drawing_);
  }

 private:
  /// -1 for none, or for a render target.
  int image(std::string_view key, ImagePart part = ImagePart::colors) {
    const std::string name = vmt_.value(key);
    if (name.empty() || fold_case(name).starts_with("_rt_")) return -1;
    return drawing_.add_image(fmt::format("materials/{}.vtf", without_image_extension(name)), part);
  }

  /// Water and bent glass have no colour but that of their depth.
  void add_clear_surface() {
    const bool is_water = vmt_.shader.starts_with("water");
    Stage stage{.color = {1, 1, 1, is_water ? 0.7F : 0.15F}};
    if (is_water && vmt_.value("$fogcolor").empty()) stage.color = {0.1F, 0.2F, 0.25F, 0.7F};
    tint(vmt_, is_water ? "$fogcolor" : "$refracttint", stage);
    blend_by_alpha(stage);
    drawing_.stages.push_back(stage);
  }

  Stage base_stage() {
    const bool is_lit = vmt_.shader.find("lightmapped") != std::string::npos ||
                        vmt_.shader.find("world") != std::string::npos ||
                        vmt_.shader.find("vertexlit") != std::string::npos || vmt_.shader == "pbr";
    const bool has_opacity = vmt_.is_on("$translucent") || vmt_.is_on("$alphatest");
    Stage stage{.image = image("$basetexture", has_opacity ? ImagePart::whole : ImagePart::colors),
                .light = is_lit ? Light::page : Light::none,
                .uvs = uvs_of(vmt_, "$basetexturetransform")};
    if (stage.image < 0) stage.image = image("$hdrbasetexture");
    tint(vmt_, "$color", stage);
    tint(vmt_, "$color2", stage);
    if (!vmt_.value("$alpha").empty())
      stage.color[3] = std::clamp(to_number(vmt_.value("$alpha")), 0.0F, 1.0F);
    if (vmt_.is_on("$translucent") || stage.color[3] < 1) blend_by_alpha(stage);
    if (vmt_.is_on("$additive")) stage.destination = Factor::one;
    if (vmt_.shader.ends_with("modulate")) {
      const bool doubles = vmt_.shader == "decalmodulate" || vmt_.is_on("$mod2x");
      stage.source = Factor::destination_color;
      stage.destination = doubles ? Factor::source_color : Factor::zero;
    }
    stage.alpha_range[0] = alpha_test_of(vmt_).value_or(0);
    return stage;
  }

  void add_surface() {
    const Stage base = base_stage();
    drawing_.stages.push_back(base);
    if (base.destination != Factor::zero || base.alpha_range[0] > 0) return;
    if (vmt_.shader.find("transition") != std::string::npos &&
        !vmt_.value("$basetexture2").empty()) {
      Stage second = base;
      second.image = image("$basetexture2");
      second.vertex_alpha = multipass::VertexAlpha::as_is;
      if (!vmt_.value("$basetexturetransform2").empty())
        second.uvs = uvs_of(vmt_, "$basetexturetransform2");
      blend_by_alpha(second);
      drawing_.stages.push_back(second);
    } else if (vmt_.shader == "unlittwotexture") {
      drawing_.stages.push_back({.image = image("$texture2"),
                                 .source = Factor::destination_color,
                                 .uvs = uvs_of(vmt_, "$texture2transform")});
    } else if (vmt_.is_on("$selfillum")) {
      add_glow(base);
    }
  }

  void add_glow(Stage base) {
    Stage glow{.uvs = base.uvs};
    tint(vmt_, "$selfillumtint", glow);
    if (vmt_.value("$selfillummask").empty()) {
      glow.image = image("$basetexture", ImagePart::whole);
      blend_by_alpha(glow);
      drawing_.stages.push_back(glow);
      return;
    }
    // The mask times the texture, and then the lit texture on top.
    glow.image = image("$selfillummask");
    base.destination = Factor::one;
    drawing_.stages = {
        glow, {.image = base.image, .source = Factor::destination_color, .uvs = base.uvs}, base};
  }

  const Vmt& vmt_;
  Drawing drawing_;
};

}  // namespace

Drawing drawing_of(const Vmt& vmt) { return VmtDrawing(vmt).read(); }

}  // namespace kiln::materials
