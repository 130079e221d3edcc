// Light from afar changes slowly from one point to the next. So a square of packets sums it only at
// 4 x 4 Chebyshev nodes, and hands it to its quarters as a bicubic, with the clusters that are
// left. These are the local expansions of a fast multipole method.
#include "kiln/ibl/lattice_sum.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

namespace kiln {
namespace {

/// Where a packet's columns and rows lie in a square that reaches from 0 to 1.
using Places = std::array<float, packet_side>;
constexpr Places chebyshev_nodes{0.03806023F, 0.30865828F, 0.69134172F, 0.96193977F};
constexpr Places packet_points{0.125F, 0.375F, 0.625F, 0.875F};

/// In radians. In a larger square little light is far enough, and the projection bends too much.
constexpr double widest_square = 0.52;

/// For each node of a square, its weight at each place in one half.
using Weights = std::array<Places, packet_side>;

constexpr Weights lagrange_weights(const Places& places, float half) {
  Weights weights{};
  for (int node = 0; node < packet_side; ++node) {
    for (int i = 0; i < packet_side; ++i) {
      weights[node][i] = 1;
      for (const float other : chebyshev_nodes) {
        if (other == chebyshev_nodes[node]) continue;
        weights[node][i] *= ((half + places[i]) / 2 - other) / (chebyshev_nodes[node] - other);
      }
    }
  }
  return weights;
}

constexpr std::array to_nodes{lagrange_weights(chebyshev_nodes, 0),
                              lagrange_weights(chebyshev_nodes, 1)};
constexpr std::array to_points{lagrange_weights(packet_points, 0),
                               lagrange_weights(packet_points, 1)};

Packet interpolate(const Packet& at_nodes, const Weights& across, const Weights& down) {
  Packet result{};
  for (int c = 0; c < 3; ++c) {
    for (int row = 0; row < packet_side; ++row) {
      Places line{};
      for (int node = 0; node < packet_side; ++node) {
        const float value = at_nodes[c][row * packet_side + node];
        for (int x = 0; x < packet_side; ++x) line[x] += value * across[node][x];
      }
      for (int y = 0; y < packet_side; ++y) {
        for (int x = 0; x < packet_side; ++x)
          result[c][y * packet_side + x] += line[x] * down[row][y];
      }
    }
  }
  return result;
}

glm::vec3 vector_at(const Packet& packet, int i) {
  return {packet[0][i], packet[1][i], packet[2][i]};
}

/// The cone around the square that has these nodes.
Cone cone_around(const Packet& nodes) {
  Cone cone{glm::normalize(vector_at(nodes, 5) + vector_at(nodes, 10)), 0};
  for (const int corner : {0, 3, 12, 15}) {
    cone.radius = std::max(cone.radius, glm::distance(cone.centre, vector_at(nodes, corner)));
  }
  cone.radius /= chebyshev_nodes.back() - chebyshev_nodes.front();
  return cone;
}

class TileSum {
 public:
  TileSum(const LightTree& light, double alpha, const SphereGrid& grid, const Lattice& lattice,
          Image& values)
      : light_(light), lobes_(light, alpha), grid_(grid), lattice_(lattice), values_(values) {
    grid_.frame = glm::transpose(light.source().grid.frame) * grid.frame;
  }

  /// Finishes the packets at `corners`, which lie in one square. `sums` hold all but `clusters`.
  void sum_square(glm::ivec2 origin, int side, std::span<glm::ivec2> corners,
                  const Clusters& clusters, Packet sums) {
    if (corners.empty()) return;
    if (side == packet_side) {
      lobes_.add(normals_in(origin, side, packet_points), clusters, sums);
      return store(origin, sums);
    }
    const bool shares =
        corners.size() > 2 && side * lattice_.step * grid_.texel_angle() <= widest_square;
    Clusters rest;
    if (shares) {
      const Packet nodes = normals_in(origin, side, chebyshev_nodes);
      rest = lobes_.add_smooth(cone_around(nodes), nodes, clusters, sums);
    }

    const int half = side / 2;
    const auto& weights = half == packet_side ? to_points : to_nodes;
    for (const glm::ivec2 quarter : {glm::ivec2(0, 0), {1, 0}, {0, 1}, {1, 1}}) {
      const glm::ivec2 start = origin + quarter * half;
      const auto outside = std::ranges::partition(corners, [&](const glm::ivec2& corner) {
        return corner.x < start.x + half && corner.y < start.y + half;
      });
      sum_square(start, half, corners.first(corners.size() - outside.size()),
                 shares ? rest : clusters,
                 interpolate(sums, weights[quarter.x], weights[quarter.y]));
      corners = outside;
    }
  }

 private:
  Packet normals_in(glm::ivec2 origin, int side, const Places& places) const {
    const auto along = [&](int start, int i) {
      return lattice_.first + (start - 0.5 + side * double{places[i]}) * lattice_.step;
    };
    Packet normals;
    for (int i = 0; i < packet_size; ++i) {
      const glm::vec3 normal = grid_.direction(
          {lattice_.face, along(origin.x, i % packet_side), along(origin.y, i / packet_side)});
      for (int axis = 0; axis < 3; ++axis) normals[axis][i] = normal[axis];
    }
    return normals;
  }

  void store(glm::ivec2 corner, const Packet& sums) {
    for (int y = 0; y < std::min(packet_side, lattice_.height - corner.y); ++y) {
      for (int x = 0; x < std::min(packet_side, lattice_.width - corner.x); ++x) {
        *values_.texel<glm::vec3>(corner.x + x, corner.y + y) =
            light_.bounded(glm::dvec3(vector_at(sums, y * packet_side + x)) * lobes_.scale());
      }
    }
  }

  const LightTree& light_;
  LobeSum lobes_;
  SphereGrid grid_;  ///< In the axes of the light's source.
  const Lattice& lattice_;
  Image& values_;
};

}  // namespace

void sum_tile(const LightTree& light, double alpha, const SphereGrid& grid, const Lattice& lattice,
              std::span<glm::ivec2> corners, Image& values) {
  if (corners.empty()) return;
  Clusters roots;
  for (const Cluster& root : light.roots()) roots.push_back(&root);
  TileSum(light, alpha, grid, lattice, values)
      .sum_square(corners.front() / tile_side * tile_side, tile_side, corners, roots, {});
}

}  // namespace kiln
