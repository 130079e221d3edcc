#pragma once

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::gltf {

/// The one way from a scene to a GLB file. Kiln's extensions lay a mesh out in their own way, so
/// the caller adds the meshes, in the scene's order.
class SceneWriter {
 public:
  /// `model` must outlive the writer.
  explicit SceneWriter(const scene::Scene& model);

  /// For the arrays that an extension points at.
  GlbBuilder& glb() { return glb_; }

  /// Each primitive gets its own points, with only the attributes that it has, and indices of 16
  /// bits where they fit.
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

  void write(ByteSink& sink) &&;

 private:
  const scene::Scene& model_;
  GlbBuilder glb_;
};

void write_scene(const scene::Scene& model, ByteSink& sink);

}  // namespace kiln::gltf
