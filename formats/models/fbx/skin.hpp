#pragma once

#include "kiln/formats/models/fbx/hierarchy.hpp"
#include "kiln/formats/models/fbx/surface.hpp"

namespace kiln::fbx {

/// A geometry's clusters, each of which binds some of its vertices to one bone.
class Skin {
 public:
  Skin(const Document& document, const Object& geometry, const Surface& surface,
       const Hierarchy& hierarchy, Import& import);

  /// The most that one point needs. It is 0 if nothing is skinned.
  int influences() const { return influences_; }

  /// Fills in the joints and weights of `part`, whose points are the surface's, in the space of
  /// `node`. `globals` are the matrices of all nodes at rest.
  void store(const Surface& surface, uint32_t node, std::span<const scene::mat4> globals,
             scene::Mesh& part, scene::Repairs& repairs) const;

 private:
  struct Bone {
    uint32_t node = 0;
    /// From the mesh's node to the bone, and from the bone to the file's space, as they were bound.
    std::optional<glm::dmat4> transform, transform_link;
  };
  struct Weight {
    uint32_t vertex = 0;
    uint32_t bone = 0;
    float weight = 0;
  };

  void add_weights(const Document& document, const Record& cluster, const Surface& surface,
                   uint32_t bone);

  std::vector<Bone> bones_;
  std::vector<Weight> weights_;  ///< By vertex.
  std::vector<size_t> starts_;   ///< Of each vertex's weights, and then their end.
  int influences_ = 0;
};

}  // namespace kiln::fbx
