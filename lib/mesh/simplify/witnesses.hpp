#pragma once

#include "kiln/mesh/simplify/surface.hpp"

namespace kiln::mesh {

/// An error without memory lets a thin tip wear away, one cheap step after another. So each vertex
/// remembers the few source vertices near it that the surface has strayed farthest from.
class Witnesses {
 public:
  explicit Witnesses(const Surface& surface) : surface_(surface) {
    sets_.reserve(surface.vertices().size());
    for (const Vertex& vertex : surface.vertices()) sets_.push_back({{vertex.position}, 1});
  }

  std::span<const vec3> of(uint32_t vertex) const {
    return std::span(sets_[vertex].points).first(sets_[vertex].count);
  }

  /// The largest squared distance from a witness of either end to the fan, once that has collapsed
  /// to `position`; or `known`, if that is more.
  float farthest(const Fan& fan, vec3 position, float known) const {
    for (const uint32_t end : {fan.a, fan.b}) {
      for (const vec3 witness : of(end)) {
        known = std::max(known, distance2(fan, position, witness, known));
      }
    }
    return known;
  }

  /// Before the collapse is made.
  void collapse(const Fan& fan, vec3 position, uint32_t kept) {
    std::array<std::pair<float, vec3>, 2 * most> all;
    uint32_t count = 0;
    for (const uint32_t end : {fan.a, fan.b}) {
      for (const vec3 witness : of(end)) all[count++] = {0, witness};
    }
    if (count > most) {
      for (uint32_t i = 0; i < count; ++i)
        all[i].first = distance2(fan, position, all[i].second, 0);
      std::ranges::partial_sort(all.begin(), all.begin() + most, all.begin() + count,
                                std::greater(), &std::pair<float, vec3>::first);
    }
    sets_[kept].count = std::min(count, most);
    for (uint32_t i = 0; i < sets_[kept].count; ++i) sets_[kept].points[i] = all[i].second;
  }

 private:
  static constexpr uint32_t most = 3;
  struct Set {
    std::array<vec3, most> points;
    uint32_t count;
  };

  float distance2(const Fan& fan, vec3 position, vec3 witness, float near_enough) const {
    float least = length2(witness - position);
    for (const Fan::Blade& blade : fan.blades) {
      if (least <= near_enough) break;
      if (blade.dies) continue;
      const Corners at{position, surface_.position(blade.ahead(1)),
                       surface_.position(blade.ahead(2))};
      least = std::min(least, foot_on(at, witness).distance2);
    }
    return least;
  }

  const Surface& surface_;
  std::vector<Set> sets_;
};

}  // namespace kiln::mesh
