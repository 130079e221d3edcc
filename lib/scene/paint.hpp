#pragma once

#include <glm/mat3x2.hpp>
#include <memory>

#include "kiln/core/image.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::scene {

/// A material's base colour.
struct Paint {
  vec4 factor{1};
  std::shared_ptr<const Image> texture;  ///< 8-bit sRGB with alpha, if there is one.
  int uv_set = 0;
  glm::mat3x2 uv_transform{1};
  std::array<Wrap, 2> wrap = Sampler().wrap;
  float alpha_cutoff = 0;  ///< Whatever is less opaque is a hole.
  bool double_sided = false;
};

/// One for each of a model's materials.
using Paints = std::vector<Paint>;

/// In linear light: factor, texture and vertex colour together, at a point of a triangle.
vec4 color_at(const Points& points, const Triangle& triangle, vec3 shares, const Paint& paint);

/// The same without the vertex colour.
vec4 texture_at(const Points& points, const Triangle& triangle, vec3 shares, const Paint& paint);

/// White where there is no material.
const Paint& paint_of(const Primitive& primitive, const Paints& paints);

}  // namespace kiln::scene
