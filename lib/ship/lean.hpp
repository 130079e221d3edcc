#pragma once

#include "kiln/scene/scene.hpp"

// Makes a scene cheaper to store and draw, and changes nothing that is drawn.
namespace kiln::ship {

/// Equal materials become one, and then equal meshes. Their names must be equal too, unless a
/// mesh only repeats its node's.
void merge_equal(scene::Scene& model);

/// Takes from each primitive the attributes that its materials do not use. Returns glTF's names of
/// those that held anything.
std::vector<std::string> drop_unused_attributes(scene::Scene& model);

/// Zeroes what no primitive has of a point, and merges those that are then equal. In a quantized
/// mesh, their directions need only be near.
void weld_as_stored(scene::Mesh& mesh);

enum class OrderFor { drawing, compression };

/// Orders the triangles for the vertex cache. Blended primitives keep their order, which shows.
void order_triangles(scene::Mesh& mesh, std::span<const scene::Material> materials, OrderFor aim);

}  // namespace kiln::ship
