#pragma once

#include <span>

#include "kiln/scene/mesh.hpp"

namespace kiln::scene {

/// Gives primitives the tangents with which normal maps are baked: those of Mikkelsen, "Simulation
/// of Wrinkled Surfaces Revisited" (2008), known as MikkTSpace. Each is a unit vector across the
/// normal, and `w * cross(normal, tangent)` points up the image, where glTF's V falls.
///
/// `uv_sets` holds, for each primitive, the set that its normal map uses. With -1, or a set that it
/// lacks, a primitive keeps its tangents; if the mesh had none, its `attributes` go on saying so.
/// Each primitive is a surface by itself, as it is to a viewer that makes the tangents. Points keep
/// their indices, and one whose corners get different tangents is copied.
void make_tangents(Mesh& mesh, std::span<const int> uv_sets);

}  // namespace kiln::scene
