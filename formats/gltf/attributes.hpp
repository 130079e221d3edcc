#pragma once

#include <span>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/mesh.hpp"

namespace kiln::gltf {

/// Stores these of the points, and returns a primitive that has their `attributes` and `targets`.
Json add_points(GlbBuilder& glb, const scene::Points& points, std::span<const uint32_t> chosen,
                const scene::AttributeUse& use);

}  // namespace kiln::gltf
