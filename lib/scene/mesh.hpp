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
  bool normals = true;  ///< Without them it is drawn flat.
  bool tangents = true;

  bool operator==(const AttributeUse&) const = default;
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

  bool operator==(const Primitive&) const = default;
};

/// Calls `visit` with a reference to each index of a material that the primitive holds.
void for_each_material_index(Primitive& primitive, const auto& visit) {
  if (primitive.material != none) visit(primitive.material);
  for (VariantMaterial& variant : primitive.variants) visit(variant.material);
}

struct Target {
  std::string name;
  float weight = 0;  ///< Where no clip sets it.

  bool operator==(const Target&) const = default;
};

struct Joint {
  uint32_t node = 0;
  mat4 inverse_bind{1};

  bool operator==(const Joint&) const = default;
};

/// What a quantized mesh's values have been rounded to. Each step is a power of two, so that its
/// multiples are exact floats.
struct Grid {
  float position = 0;  ///< Of morph offsets too. 0 if the mesh is not quantized.
  vec2 uv{0};
  int weight_bits = 0;

  bool operator==(const Grid&) const = default;
};

/// One part.
struct Mesh {
  std::string name;
  Points points;
  std::vector<Primitive> primitives;  ///< No two differ only in their triangles.
  std::vector<Target> targets;
  std::vector<Joint> joints;  ///< Empty unless it is skinned.
  Passthrough passthrough;
  Grid grid;

  size_t triangle_count() const;
  /// Of all primitives, in their order.
  std::vector<Triangle> triangles() const;
};

/// Drops the points that no triangle uses, and puts the rest in the order of first use.
void compact(Mesh& mesh);

/// Moves the mesh into another space. A skinned one still poses as before.
void transform(Mesh& mesh, const mat4& matrix);

}  // namespace kiln::scene
