#pragma once

#include "kiln/mesh/scene_types.hpp"
#include "kiln/scene/pose.hpp"

namespace kiln::mesh {

/// A node's mesh, moved to where it is in the bind pose, and skinned even if it was rigid.
struct Piece {
  uint32_t node;
  Mesh mesh;
};

/// All that the model shows, in one space.
std::vector<Piece> pieces_of(const Scene& model);

/// The state of a figure's joints and morph targets at one time.
struct Moment {
  SkinMatrices skin;
  std::vector<float> weights;

  std::vector<vec3> positions_of(const Points& points) const;
};

/// One skinned mesh that moves as a whole model does, rigid attachments included.
struct Figure {
  /// One primitive and no seams; its normals mean nothing.
  Mesh mesh;
  /// For each of its morph targets, the node that it came from, and which of that node's it was.
  std::vector<std::pair<uint32_t, size_t>> target_sources;

  Moment moment(const Scene& model, const Pose& pose) const;
};

Figure join_pieces(const Scene& model, std::span<const Piece> pieces);

/// Welds the border vertices that stay together whenever they are looked at.
void close_borders(const Scene& model, Figure& whole);

/// Fills `row` with the vertex at a point of a triangle: position, morph offsets and skin.
void blend_vertex(const Points& points, const Triangle& triangle, vec3 shares, PointRow row);

}  // namespace kiln::mesh
