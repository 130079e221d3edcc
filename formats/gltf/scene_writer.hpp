#pragma once

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::gltf {

/// The one way from a scene to a GLB file. Kiln's extensions lay a mesh out in their own way, so
/// the caller adds the meshes, in the scene's order.
class SceneWriter {
 public:
  /// `model` must outlive the writer. Unless the `geometry` is plain, it has been quantized.
  explicit SceneWriter(const scene::Scene& model, Geometry geometry = Geometry::plain);

  /// For the arrays that an extension points at.
  GlbBuilder& glb() { return glb_; }

  /// Each primitive gets its own points, with only the attributes that it has, and indices of 16
  /// bits where they fit. Equal arrays are stored once.
  void add_mesh(const scene::Mesh& mesh);

  /// A mesh whose primitives all index one array of points.
  struct SharedArray {
    const scene::Points& points;
    scene::AttributeUse attributes;
    std::vector<int> indices;  ///< An accessor for each primitive.
    std::string_view extension_name;
    Json extension;
  };
  void add_mesh(const scene::Mesh& mesh, const SharedArray& array);

  GlbSizes write(ByteSink& sink) &&;

 private:
  const scene::Scene& model_;
  GlbBuilder glb_;
};

GlbSizes write_scene(const scene::Scene& model, ByteSink& sink,
                     Geometry geometry = Geometry::plain);

/// An accessor of indices, of 16 bits if `point_count` allows.
int add_triangles(GlbBuilder& glb, std::span<const scene::Triangle> triangles, size_t point_count);

}  // namespace kiln::gltf
