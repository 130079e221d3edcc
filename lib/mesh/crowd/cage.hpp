#pragma once

#include <glm/mat3x3.hpp>

#include "kiln/mesh/crowd/figure.hpp"
#include "kiln/scene/mend.hpp"

namespace kiln::mesh {

/// A coarse mesh whose vertices and skin weights give way to forces, in the bind pose or in any
/// other. Lengths are in mean edges.
class Cage {
 public:
  struct Hinge {
    Edge ends;
    std::vector<uint32_t> faces;
    std::vector<uint32_t> apexes;  ///< Each face's third vertex.
    vec3 strain{0};                ///< The posed forces on its middle, summed over all steps.
  };

  /// `mesh` must outlive it, and changes only in `store_vertices`.
  explicit Cage(Mesh& mesh);

  /// The mean edge, in the mesh's own units.
  float unit() const { return unit_; }
  float area() const { return area_; }
  std::span<Hinge> hinges() { return hinges_; }
  vec3 position(uint32_t vertex) const { return handles_[vertex].position; }
  vec3 normal_of(uint32_t face) const;

  /// Returns the vertices, in the scene's units.
  std::span<const vec3> pose(const Moment& moment);
  /// At that share of the way along the edge, in the last pose. `settle` must follow.
  void push_posed(Hinge& hinge, float share, vec3 force);
  /// Carries the last pose's forces over to the bind pose and the weights.
  void settle();
  /// In the bind pose.
  void push(const Hinge& hinge, float share, vec3 force);

  /// Moves each vertex by about `stride`, unless that would turn a face over.
  void step(float stride);
  void store_vertices();

 private:
  struct Bone {
    uint32_t joint = 0;
    float weight = 0;
    vec3 lever{0};      ///< From the vertex to where this bone alone would take it.
    float force = 0;    ///< On the weight.
    float inertia = 1;  ///< The lever's mean square.
  };

  struct Handle {
    vec3 home{0};
    vec3 position{0};
    std::vector<Bone> bones;
    std::vector<uint32_t> faces;
    glm::mat3 turn{1};  ///< From the bind pose to the moment in hand.
    vec3 posed_force{0};
    vec3 force{0};
    float power = 0;  ///< The force's mean square.
  };

  void find_hinges();
  void gather_bones();
  void move(Handle& handle, vec3 step);

  Mesh& mesh_;
  const std::vector<Triangle>& triangles_;
  float unit_ = 1;
  float area_ = 0;
  std::vector<Handle> handles_;
  std::vector<Hinge> hinges_;
  std::vector<vec3> home_normals_;
  std::vector<vec3> posed_;
};

}  // namespace kiln::mesh
