#pragma once

#include <map>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/mesh/model.hpp"

namespace kiln::gltf {

struct SceneExtras {
  /// The nodes from this one on have no parent and are in no scene.
  size_t first_hidden = SIZE_MAX;
  std::map<uint32_t, Json::Object> node_members;
};

/// Writes all of a model but its meshes, which must follow in their order.
GlbBuilder begin_scene(const mesh::Model& model, const SceneExtras& extras = {});

/// A mesh whose primitives all use `points`. `indices` has an accessor for each primitive.
Json describe_mesh(GlbBuilder& glb, const mesh::Mesh& mesh, const mesh::Points& points,
                   std::span<const int> indices);

void write_model(const mesh::Model& model, ByteSink& sink, const SceneExtras& extras = {});

}  // namespace kiln::gltf
