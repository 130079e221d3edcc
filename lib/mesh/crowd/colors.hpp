#pragma once

#include <optional>

#include "kiln/mesh/crowd/figure.hpp"
#include "kiln/mesh/triangle_tree.hpp"
#include "kiln/scene/paint.hpp"

namespace kiln::mesh {

/// The base colour of the source, in linear light. The pieces and paints must outlive it.
class ColorProbe {
 public:
  ColorProbe(std::span<const Piece> pieces, const Paints& paints);

  /// What is seen from `point + lift` when looking through `point`, so that armour wins over the
  /// body beneath. Failing that, what is nearest. Alpha says how much it should count: hardly at
  /// all in a hole of the texture.
  vec4 seen_at(vec3 point, vec3 lift) const;

 private:
  struct Source {
    const Points* points;
    const Triangle* triangle;
    const Paint* paint;
  };

  vec4 color_of(const TriangleTree::Hit& hit) const;

  std::vector<Source> sources_;
  std::optional<TriangleTree> tree_;
};

/// How unlike two colours look: 1 from black to white.
float contrast(vec3 a, vec3 b);

/// Two colours of more contrast than this have a border between them.
inline constexpr float border_contrast = 0.12F;

struct FaceColors {
  std::array<vec3, 3> corners{};
  float share = 0;   ///< Of the mesh's area.
  float mottle = 0;  ///< How strong a pattern the source has on it, as a contrast.
  float error = 0;   ///< The mean contrast with the source, in which a pattern counts for little.
};

/// From about that many samples in all. A face that lies across a border between colours takes the
/// side that has more of it, while a fine pattern gives its mean.
std::vector<FaceColors> face_colors(const Mesh& mesh, const ColorProbe& probe, size_t samples);

/// A mesh whose points are split into several vertices where colours meet.
struct Coloring {
  std::vector<Triangle> triangles;
  std::vector<uint32_t> points;  ///< For each vertex.
  std::vector<vec3> colors;      ///< Likewise.
};

Coloring color_mesh(const Mesh& mesh, std::span<const FaceColors> faces);

}  // namespace kiln::mesh
