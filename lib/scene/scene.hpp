#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/scene/clip.hpp"
#include "kiln/scene/material.hpp"
#include "kiln/scene/mesh.hpp"
#include "kiln/scene/transform.hpp"

// A model, a map or a crowd in memory, with glTF's conventions: +Y is up, UV (0, 0) is an image's
// top left, and cameras and lights look down their node's -Z.
namespace kiln::scene {

struct Camera {
  std::string name;
  bool is_orthographic = false;
  float field_of_view = 1;  ///< In perspective: from bottom to top, in radians.
  float aspect_ratio = 0;   ///< In perspective. 0 takes the window's.
  vec2 half_size{1};        ///< Of an orthographic view.
  float near = 0.1F;
  float far = 0;  ///< 0 for none.
  Passthrough passthrough;

  bool operator==(const Camera&) const = default;
};

struct Light {
  enum class Kind { point, spot, directional };

  std::string name;
  Kind kind = Kind::point;
  vec3 color{1};
  float intensity = 1;  ///< In candela, or in lux if it is directional.
  float range = 0;      ///< 0 for no end.
  /// Of a spot: the angles from its axis between which it fades, in radians.
  float inner_angle = 0;
  float outer_angle = 0.785398163F;
  Passthrough passthrough;

  bool operator==(const Light&) const = default;
};

struct Node {
  std::string name;
  uint32_t parent = none;  ///< It comes before its children.
  Transform transform;
  uint32_t mesh = none;
  /// If there are any, the mesh is drawn once at each of these places in the node's space.
  std::vector<Transform> instances;
  std::optional<Camera> camera;
  std::optional<Light> light;
  /// It stands in no scene, as a level of detail does that another node names. It has no parent.
  bool is_detached = false;
  Passthrough passthrough;

  /// From the mesh's space to the node's, for each time that it is drawn.
  std::vector<mat4> placements() const;
};

struct Scene {
  std::vector<Node> nodes;
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
  std::vector<Picture> pictures;
  std::vector<Clip> clips;
  std::vector<std::string> variants;  ///< The names of the sets of materials to choose from.

  std::string name;
  std::string copyright;
  /// The extensions that its source says no reader may pass over.
  std::vector<std::string> required_extensions;
  /// Of the scene, of the file as a whole, and of the file's `asset`.
  Passthrough passthrough, file_passthrough, asset_passthrough;

  /// As drawn: a mesh counts once for each node and instance that shows it.
  size_t triangle_count() const;
  /// For each mesh, the nodes that show it.
  std::vector<std::vector<uint32_t>> nodes_by_mesh() const;
  /// The index of the picture with these bytes, which is added if there is none.
  uint32_t add_picture(Picture picture);
};

void for_each_material_index(Scene& model, const auto& visit) {
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) for_each_material_index(primitive, visit);
  }
}

}  // namespace kiln::scene
