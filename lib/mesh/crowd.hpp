#pragma once

#include "kiln/mesh/scene_types.hpp"
#include "kiln/runtime/crowd.hpp"
#include "kiln/scene/paint.hpp"

namespace kiln::mesh {

/// A character for the far distance: one small mesh, already posed in every frame of its clips.
struct Crowd {
  struct Clip : runtime::CrowdClip {
    std::string name;
  };

  double fps = 20;
  bool double_sided = false;
  std::vector<Triangle> triangles;
  std::vector<vec3> colors;  ///< One for each vertex, in linear light.
  std::vector<Clip> clips;
  std::vector<runtime::PackedVertex> frames;  ///< One frame after another.
  /// How well it keeps the source's outline, as `OutlineMatch` has it. Files do not hold these.
  double outline_iou = 1;
  double outline_lost = 0;

  size_t frame_count() const { return frames.size() / colors.size(); }
  /// `frame` counts from the clip's first.
  Mesh frame_mesh(const Clip& clip, size_t frame) const;
};

/// How many frames `build_crowd` would make. Absurd key times give more than an integer holds.
double count_crowd_frames(const Scene& model, double fps);

/// Joins all that the model shows, reduces it to at most `triangles`, and poses it. A model
/// without clips gets one, "rest", of a single frame.
Crowd build_crowd(const Scene& model, const Paints& paints, size_t triangles, double fps);

/// The frames as 16-bit RGBA, a row for each frame and a column for each vertex. A texel's eight
/// bytes are those of its PackedVertex.
Image vertex_animation_texture(const Crowd& crowd);

}  // namespace kiln::mesh
