#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "kiln/ibl/light_tree.hpp"

namespace kiln {

inline constexpr int packet_side = 4;
inline constexpr int packet_size = packet_side * packet_side;

/// Directions or colours, axis by axis, for a square of neighbours that share one choice of
/// clusters.
using Packet = std::array<std::array<float, packet_size>, 3>;

using Clusters = std::vector<const Cluster*>;

/// The directions within `radius` of `centre`.
struct Cone {
  glm::vec3 centre;
  float radius;
};

/// Sums the light under the GGX lobes that look along `normals`, in the axes of the light's source.
/// Use one for a few hundred packets that lie close together, on one thread.
class LobeSum {
 public:
  LobeSum(const LightTree& light, double alpha);

  /// Adds the clusters to `sums`, which hold all other light already.
  void add(const Packet& normals, const Clusters& clusters, Packet& sums);

  /// The same, for only the light whose share is so smooth over `cone` that cubics through the
  /// normals can stand for it. Returns the rest.
  Clusters add_smooth(const Cone& cone, const Packet& normals, const Clusters& clusters,
                      Packet& sums);

  /// What turns a sum into the mean radiance under its lobe.
  double scale() const { return scale_; }

  /// What the kernels work with.
  struct State {
    const LightTree& light;
    float alpha;
    float mean_sum = 0;  ///< Over all normals, in brightness.
    Clusters open, next;
    /// Kept for the packets nearby, and no longer, so that memory does not grow as lobes sharpen.
    std::unordered_map<const Cluster*, std::vector<Cluster>> below_leaves;
  };

 private:
  State state_;
  double scale_;
};

}  // namespace kiln
