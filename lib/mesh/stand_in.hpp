#pragma once

#include "kiln/mesh/scene_types.hpp"
#include "kiln/scene/paint.hpp"
#include "kiln/scene/pose.hpp"

namespace kiln::mesh {

/// One small skinned mesh that moves as a whole model does, rigid attachments included.
struct StandIn {
  /// One primitive and no seams; its normals mean nothing.
  Mesh mesh;
  std::vector<vec3> colors;  ///< For each point, in linear light.
  /// For each of its morph targets, the node that it came from, and which of that node's it was.
  std::vector<std::pair<uint32_t, size_t>> target_sources;

  std::vector<vec3> positions_in(const Scene& model, const Pose& pose) const;
};

StandIn make_stand_in(const Scene& model, const Paints& paints, size_t triangles);

}  // namespace kiln::mesh
