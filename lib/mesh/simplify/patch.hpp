#pragma once

#include "kiln/mesh/scene_types.hpp"

namespace kiln::mesh {

/// A few triangles that lie together, made ready for several questions.
class Patch {
 public:
  struct Facet {
    Corners corners;
    vec3 normal;
    float area;
    std::array<vec3, 2> gradients;  ///< Of barycentric coordinates 1 and 2. Zero without area.

    /// Those coordinates, at an offset from corner 0.
    vec2 shares_at(vec3 offset) const {
      return {dot(gradients[0], offset), dot(gradients[1], offset)};
    }
  };
  struct Hit {
    size_t facet = 0;
    Foot foot;
  };

  const Facet& operator[](size_t index) const { return facets_[index]; }
  void clear() { facets_.clear(); }

  void add(const Corners& at, vec3 normal, float area) {
    const vec3 dual = normal * (area > std::numeric_limits<float>::min() ? 0.5F / area : 0);
    facets_.push_back({at, normal, area, {cross(at[2] - at[0], dual), cross(dual, at[1] - at[0])}});
  }

  void add(const Corners& at) {
    const vec3 normal = area_normal(at);
    const float size = length(normal);
    add(at, normal * (size > 0 ? 1 / size : 0), size / 2);
  }

  /// A facet that lies close under the point is taken for the nearest, without a look at any edge.
  Hit nearest(vec3 point) const {
    constexpr float close = 0.05F;  // A squared distance, in areas of the facet.
    Hit best = lowest_under(point);
    if (!facets_.empty() && best.foot.distance2 <= close * facets_[best.facet].area) return best;
    for (size_t i = 0; i < facets_.size(); ++i) {
      const float height = dot(facets_[i].normal, point - facets_[i].corners[0]);
      if (height * height > best.foot.distance2) continue;
      const Foot foot = foot_on(facets_[i].corners, point);
      if (foot.distance2 < best.foot.distance2) best = {i, foot};
    }
    return best;
  }

 private:
  Hit lowest_under(vec3 point) const {
    // Whatever lies under the point beats all that does not, and no branch has to be foreseen.
    constexpr float aside = 1e30F;
    size_t lowest = 0;
    float least = aside;
    for (size_t i = 0; i < facets_.size(); ++i) {
      const vec3 offset = point - facets_[i].corners[0];
      const vec2 shares = facets_[i].shares_at(offset);
      const float inset = std::min(std::min(shares.x, shares.y), 1 - shares.x - shares.y);
      const float height = std::max(std::abs(dot(facets_[i].normal, offset)), -inset * aside);
      lowest = height < least ? i : lowest;
      least = std::min(least, height);
    }
    if (facets_.empty()) return {};
    const auto& [a, b, c] = facets_[lowest].corners;
    const vec2 two = facets_[lowest].shares_at(point - a);
    const vec3 shares(1 - two.x - two.y, two);
    if (!all(greaterThanEqual(shares, vec3(0)))) return {};
    return {lowest, {length2(point - a - (b - a) * two.x - (c - a) * two.y), shares}};
  }

  std::vector<Facet> facets_;
};

}  // namespace kiln::mesh
