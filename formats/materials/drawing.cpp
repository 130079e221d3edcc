#include "kiln/formats/materials/drawing.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/multipass/blending.hpp"

namespace kiln::materials {

int Drawing::add_image(std::string name, ImagePart part) {
  const auto same = std::ranges::find_if(
      images, [&](const Image& image) { return image.name == name && image.part == part; });
  const auto index = static_cast<int>(same - images.begin());
  if (same == images.end()) images.push_back({std::move(name), part});
  return index;
}

bool Drawing::is_unlit() const {
  return !stages.empty() && std::ranges::count(stages, multipass::Light::none,
                                               &multipass::Stage::light) == std::ssize(stages);
}

bool Drawing::brightens() const {
  // The light's own doubling, as in a decal that is gray where it changes nothing, does not count.
  const std::vector texels(stages.size(), glm::vec4(0.25F, 0.25F, 0.25F, 1));
  const float through = draw(stages, {texels, 1, 1, 0.25F}).g - draw(stages, {texels, 1, 1, 0}).g;
  return through * 4 > 1.01F;
}

Drawing plain_drawing(std::string image, bool is_lit) {
  Drawing drawing;
  drawing.stages = {{.image = drawing.add_image(std::move(image)),
                     .light = is_lit ? multipass::Light::page : multipass::Light::none}};
  return drawing;
}

Drawing mip_drawing(const Material& material, bool is_quake) {
  using multipass::Factor;
  const std::string& image = material.images.front().name;
  const auto layer_of = [&](Drawing& drawing, ImagePart part) {
    return multipass::Stage{.image = drawing.add_image(image, part),
                            .source = Factor::source_alpha,
                            .destination = Factor::one_minus_source_alpha};
  };
  if (material.kind == Kind::sky) {
    Drawing drawing;
    if (!is_quake) return drawing;
    drawing.sky = {.clouds = {{.image = drawing.add_image(image, ImagePart::sky_back)},
                              layer_of(drawing, ImagePart::sky_front)},
                   .dome = multipass::Sky::Dome::quake};
    return drawing;
  }
  Drawing drawing = plain_drawing(image, material.kind != Kind::liquid);
  drawing.stages[0].alpha_range[0] = material.alpha_test.value_or(0);
  if (is_quake && material.kind != Kind::liquid) {
    drawing.stages.push_back(layer_of(drawing, ImagePart::glowing));
    drawing.stages.back().needs_equal_depth = true;
  }
  return drawing;
}

std::vector<float> numbers_in(std::string_view text) {
  constexpr std::string_view gaps = " \t,()[]{}";
  std::vector<float> numbers;
  for (size_t at = 0; (at = text.find_first_not_of(gaps, at)) != std::string_view::npos;) {
    const std::string_view word = text.substr(at, text.find_first_of(gaps, at) - at);
    at += word.size();
    if (word.find_first_of("0123456789+-.") != 0) continue;
    const float number = to_number(word);
    numbers.push_back(std::isfinite(number) ? std::clamp(number, -1e6F, 1e6F) : 0);
  }
  return numbers;
}

}  // namespace kiln::materials
