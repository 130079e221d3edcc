#include "kiln/multipass/blending.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "kiln/core/largest.hpp"

namespace kiln::multipass {
namespace {

using glm::vec3;
using glm::vec4;

vec4 texel_at(const Image& image, int x, int y) {
  const uint8_t* texel = image.texel(x, y);
  return vec4(texel[0], texel[1], texel[2], texel[3]) * (1.0F / 255);
}

[[gnu::always_inline]] inline vec4 value_of(Factor factor, vec4 source, vec4 screen) {
  switch (factor) {
    case Factor::zero: return vec4(0);
    case Factor::one: return vec4(1);
    case Factor::source_color: return source;
    case Factor::one_minus_source_color: return 1.0F - source;
    case Factor::source_alpha: return vec4(source.a);
    case Factor::one_minus_source_alpha: return vec4(1 - source.a);
    case Factor::destination_color: return screen;
    case Factor::one_minus_destination_color: return 1.0F - screen;
    case Factor::destination_alpha: return vec4(screen.a);
    case Factor::one_minus_destination_alpha: return vec4(1 - screen.a);
  }
  return vec4(0);
}

}  // namespace

glm::mat3x2 matrix_of(const UvMap& uvs) { return {uvs[0], uvs[1], uvs[2], uvs[3], uvs[4], uvs[5]}; }

vec4 sample(const Image& image, glm::vec2 uv, bool clamps) {
  const glm::ivec2 size(image.width(), image.height());
  if (!std::isfinite(uv.x + uv.y)) uv = {};
  const glm::vec2 at = (clamps ? clamp(uv, 0.0F, 1.0F) : fract(uv)) * glm::vec2(size) - 0.5F;
  const glm::vec2 share = fract(at);
  glm::ivec2 low = floor(at);
  glm::ivec2 high = low + 1;
  for (int axis = 0; axis < 2; ++axis) {
    if (low[axis] < 0) low[axis] = clamps ? 0 : size[axis] - 1;
    if (high[axis] >= size[axis]) high[axis] = clamps ? size[axis] - 1 : 0;
  }
  const auto row = [&](int y) {
    return mix(texel_at(image, low.x, y), texel_at(image, high.x, y), share.x);
  };
  return mix(row(low.y), row(high.y), share.y);
}

vec4 mean_of(const Image& image, bool by_alpha) {
  // A stride that shares no factor with the width reaches all columns.
  const size_t stride = image.texel_count() / 4096 | 1U;
  glm::dvec4 sum(0);
  double count = 0;
  for (size_t i = 0; i < image.texel_count(); i += stride, ++count) {
    const vec4 texel =
        texel_at(image, static_cast<int>(i % image.width()), static_cast<int>(i / image.width()));
    sum += vec4(vec3(texel) * (by_alpha ? texel.a : 1), texel.a);
  }
  return {glm::dvec3(sum) / (by_alpha ? std::max(sum.a, 1e-9) : count), sum.a / count};
}

vec3 draw(std::span<const Stage> stages, const Fragment& fragment) {
  vec4 screen(vec3(fragment.backdrop), 1);
  bool has_depth = true;
  for (size_t i = 0; i < stages.size(); ++i) {
    const Stage& stage = stages[i];
    const auto& [r, g, b, a] = stage.color;
    vec4 source = fragment.texels[i] * vec4(r, g, b, a);
    if (stage.light != Light::none) source *= vec4(vec3(fragment.light), 1);
    if (stage.vertex_alpha == VertexAlpha::as_is) source.a *= fragment.vertex_alpha;
    if (stage.vertex_alpha == VertexAlpha::inverted) source.a *= 1 - fragment.vertex_alpha;
    const bool passes = source.a >= stage.alpha_range[0] && source.a < stage.alpha_range[1];
    if (i == 0) has_depth = passes;
    if (!passes || (stage.needs_equal_depth && !has_depth)) continue;
    screen = source * value_of(stage.source, source, screen) +
             screen * value_of(stage.destination, source, screen);
    screen.a = std::min(screen.a, 1.0F);
  }
  return screen;
}

Response respond(std::span<const Stage> stages, std::span<const vec4> texels, float vertex_alpha) {
  const vec3 dark = draw(stages, {texels, 0, vertex_alpha, 0});
  const vec3 half = draw(stages, {texels, 0.5F, vertex_alpha, 0});
  const vec3 over_gray = draw(stages, {texels, 0.5F, vertex_alpha, 0.25F});
  return {dark, max((half - dark) * 2.0F, 0.0F), max((over_gray - half) * 4.0F, 0.0F)};
}

vec4 nearest_blend(vec3 added, vec3 through, vec3 backdrop) {
  const vec3 wanted = min(added + through * backdrop, 1.0F);
  const float covered = std::clamp(largest(1.0F - through), 0.0F, 1.0F);
  // What no ordinary blend could add takes its share of the result. A lower opacity would need a
  // brighter colour, and viewers that blend in linear light would then differ from those that do
  // not.
  const float excess = largest(added + (through - 1.0F + covered) * backdrop) - covered;
  const float share = std::clamp(excess / std::max(largest(wanted), 1e-6F), 0.0F, 1.0F);
  const float alpha = covered + (1 - covered) * share;
  if (alpha < 1e-3F) return {backdrop, 0};
  return {clamp((wanted - (1 - alpha) * backdrop) / alpha, 0.0F, 1.0F), alpha};
}

}  // namespace kiln::multipass
