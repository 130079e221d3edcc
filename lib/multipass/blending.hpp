#pragma once

#include <glm/mat3x2.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <span>

#include "kiln/core/image.hpp"
#include "kiln/multipass/stage.hpp"

namespace kiln::multipass {

/// What the images of stages are held in.
inline constexpr Layout stage_layout{Channels::rgba, Sample::u8, Content::srgb_color, Alpha::data};

glm::mat3x2 matrix_of(const UvMap& uvs);

/// Bilinear, in stored values.
glm::vec4 sample(const Image& image, glm::vec2 uv, bool clamps);

/// Of stored values, from some thousands of texels. Colour counts by its alpha if `by_alpha`.
glm::vec4 mean_of(const Image& image, bool by_alpha = false);

/// What a point of a surface is drawn with.
struct Fragment {
  std::span<const glm::vec4> texels;  ///< One for each stage.
  float light = 1;
  float vertex_alpha = 1;
  float backdrop = 0;  ///< The gray that the screen had before.
};

/// The screen's colour once all stages are drawn. It is not clamped, so it is linear in the light
/// and in the backdrop for all usual blends.
glm::vec3 draw(std::span<const Stage> stages, const Fragment& fragment);

/// What stages make of a texel: the screen becomes glow + albedo * light + through * backdrop.
struct Response {
  glm::vec3 glow;
  glm::vec3 albedo;
  glm::vec3 through;  ///< Under half the full light.
};

Response respond(std::span<const Stage> stages, std::span<const glm::vec4> texels,
                 float vertex_alpha);

/// The colour and opacity with which glTF's one blend comes nearest to `added + through * screen`.
/// It is exact for an ordinary blend, and for any other on a screen that holds `backdrop`.
glm::vec4 nearest_blend(glm::vec3 added, glm::vec3 through, glm::vec3 backdrop);

}  // namespace kiln::multipass
