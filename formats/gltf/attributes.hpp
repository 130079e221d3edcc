#pragma once

#include <span>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/mesh.hpp"

namespace kiln::gltf {

/// The points that a primitive draws.
struct PointChoice {
  const scene::Points& points;
  std::span<const uint32_t> chosen;
  scene::AttributeUse use;
  scene::Grid grid;
  /// A player writes to the arrays, so they are whole and no other mesh's.
  bool is_dynamic = false;
};

/// Stores the points, and returns a primitive that has their `attributes` and `targets`.
Json add_points(GlbBuilder& glb, const PointChoice& choice);

}  // namespace kiln::gltf
