#pragma once

#include <string>
#include <vector>

#include "kiln/scene/passthrough.hpp"
#include "kiln/scene/points.hpp"

namespace kiln::scene {

/// How much of its mesh's attributes a primitive has. The rest of its points' rows is filler.
struct AttributeUse {
  int uv_sets = most_attribute_sets;
  int color_sets = most_attribute_sets;
  bool color_alpha = true;
};

/// The material that a primitive takes under one of the scene's variants.
struct VariantMaterial {
  uint32_t variant = 0;
  uint32_t material = 0;

  auto operator<=>(const VariantMaterial&) const = default;
};

struct Primitive {
  uint32_t material = none;
  std::vector<Triangle> triangles;
  std::vector<VariantMaterial> variants;
  AttributeUse attributes;
  Passthrough passthrough;
};

/// Calls `visit` with a reference to each index of a material that the primitive holds.
void for_each_material_index(Primitive& primitive, const auto& visit) {
  if (primitive.material != none) visit(primitive.material);
  for (VariantMaterial& variant : primitive.variants) visit(variant.material);
}

struct Target {
  std::string name;
  float weight = 0;  ///< Where no clip sets it.
};

struct Joint {
  uint32_t node = 0;
  mat4 inverse_bind{1};

  bool operator==(const Joint&) const = default;
};

/// One part.
struct Mesh {
  std::string name;
  Points points;
  std::vector<Primitive> primitives;  ///< No two differ only in their triangles.
  std::vector<Target> targets;
  std::vector<Joint> joints;  ///< Empty unless it is skinned.
  Passthrough passthrough;

  size_t triangle_count() const;
  /// Of all primitives, in their order.
  std::vector<Triangle> triangles() const;
};

/// Drops the points that no triangle uses, and puts the rest in the order of first use.
void compact(Mesh& mesh);

/// Moves the mesh into another space. A skinned one still poses as before.
void transform(Mesh& mesh, const mat4& matrix);

}  // namespace kiln::scene
