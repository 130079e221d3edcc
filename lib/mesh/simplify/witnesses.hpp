#pragma once

#include "kiln/mesh/simplify/surface.hpp"

namespace kiln::mesh {

/// An error without memory lets a thin tip wear away, one cheap step after another. So each vertex
/// remembers the few source vertices near it that the surface has strayed farthest from.
class Witnesses {
  static constexpr uint32_t most = 3;

 public:
  /// The witnesses of an edge's two ends, each with its squared distance from the surface.
  struct Strays {
    std::array<vec3, 2 * most> points{};
    std::array<float, 2 * most> distances2{};
    uint32_t count = 0;

    float farthest2() const { return std::ranges::max(distances2); }
  };

  explicit Witnesses(const Surface& surface) : surface_(surface) {
    sets_.reserve(surface.vertices().size());
    for (const Vertex& vertex : surface.vertices()) sets_.push_back({{vertex.position}, 1});
  }

  std::span<const vec3> of(uint32_t vertex) const {
    return std::span(sets_[vertex].points).first(sets_[vertex].count);
  }

  /// Once the fan has collapsed to `position`, and become the patch `after`.
  Strays strays(const Fan& fan, vec3 position, const Patch& after) const {
    Strays all;
    for (const uint32_t end : {fan.a, fan.b}) {
      for (const vec3 witness : of(end)) {
        all.points[all.count] = witness;
        all.distances2[all.count++] =
            std::min(length2(witness - position), after.nearest(witness).foot.distance2);
      }
    }
    return all;
  }

  /// The farthest of them become the vertex's own, with the one nearest to its position. A tip has
  /// not strayed while a vertex stands on it, and would be forgotten just before it is needed.
  void keep(uint32_t vertex, vec3 position, Strays all) {
    const auto points = std::span(all.points).first(all.count);
    const auto nearest =
        std::ranges::min_element(points, {}, [&](vec3 point) { return length2(point - position); });
    all.distances2[nearest - points.begin()] = std::numeric_limits<float>::infinity();
    Set& set = sets_[vertex];
    set.count = std::min(all.count, most);
    for (uint32_t i = 0; i < set.count; ++i) {
      const auto farthest = std::ranges::max_element(all.distances2);
      set.points[i] = all.points[farthest - all.distances2.begin()];
      *farthest = -1;
    }
  }

  /// The largest distance from the source counts as if it held over four faces of mean size.
  double stray_cost(double distance2) const {
    return 4 * distance2 * surface_.source_area() / static_cast<double>(surface_.live_faces());
  }

 private:
  struct Set {
    std::array<vec3, most> points;
    uint32_t count;
  };

  const Surface& surface_;
  std::vector<Set> sets_;
};

}  // namespace kiln::mesh
