#pragma once

#include <map>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::gltf {

struct SceneExtras {
  /// The nodes from this one on have no parent and are in no scene.
  size_t first_hidden = SIZE_MAX;
  std::map<uint32_t, Json::Object> node_members;
};

/// Writes all of a model but its meshes, which must follow in their order.
GlbBuilder begin_scene(const scene::Scene& model, const SceneExtras& extras = {});

/// A mesh whose primitives all use `points`. `indices` has an accessor for each primitive.
Json describe_mesh(GlbBuilder& glb, const scene::Mesh& mesh, const scene::Points& points,
                   std::span<const int> indices);

void write_model(const scene::Scene& model, ByteSink& sink, const SceneExtras& extras = {});

}  // namespace kiln::gltf
