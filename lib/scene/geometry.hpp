#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat4x4.hpp>
#include <limits>
#include <numeric>
#include <vector>

namespace kiln::scene {

using glm::dvec3;
using glm::mat4;
using glm::vec2;
using glm::vec3;
using glm::vec4;

/// An index that stands for nothing.
inline constexpr uint32_t none = std::numeric_limits<uint32_t>::max();

/// Three indices, counter-clockwise from the front.
using Triangle = std::array<uint32_t, 3>;
using Corners = std::array<vec3, 3>;

template <class Vector>
auto length2(const Vector& vector) {
  return dot(vector, vector);
}

template <class Vector>
Vector unit_or(const Vector& vector, const Vector& fallback) {
  const double size = length(dvec3(vector));
  return size > 0 ? Vector(dvec3(vector) / size) : fallback;
}

/// Along the normal, and twice the area long.
template <class Vector>
Vector area_normal(const std::array<Vector, 3>& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

inline vec3 point_at(const Corners& corners, vec3 shares) {
  return corners[0] * shares[0] + corners[1] * shares[1] + corners[2] * shares[2];
}

struct Box {
  vec3 low{std::numeric_limits<float>::infinity()};
  vec3 high{-std::numeric_limits<float>::infinity()};

  void add(vec3 point) {
    low = min(low, point);
    high = max(high, point);
  }
  vec3 center() const { return (low + high) * 0.5F; }
  float diagonal() const {
    return low.x <= high.x ? static_cast<float>(length(dvec3(high) - dvec3(low))) : 0;
  }
  /// A maximum with zero would do too, but GCC makes branches of it.
  float distance2(vec3 point) const { return length2(point - clamp(point, low, high)); }
};

/// How far from `from` (0) to `to` (1) the segment comes nearest to `point`.
inline float nearest_share(vec3 point, vec3 from, vec3 to) {
  const float size = length2(to - from);
  return size > 0 ? std::clamp(dot(point - from, to - from) / size, 0.0F, 1.0F) : 0;
}

/// The point of a triangle that is nearest to another.
struct Foot {
  float distance2 = std::numeric_limits<float>::infinity();
  vec3 shares{1, 0, 0};  ///< Barycentric.
};

inline Foot foot_on(const Corners& corners, vec3 point) {
  const vec3 u = corners[1] - corners[0];
  const vec3 v = corners[2] - corners[0];
  const vec3 w = point - corners[0];
  const vec3 normal = cross(u, v);
  const float size = length2(normal);
  vec3 shares(-1);
  if (size > 0) {
    const vec3 turned = cross(normal, w) / size;
    shares = {0, dot(turned, v), -dot(turned, u)};
    shares[0] = 1 - shares[1] - shares[2];
    if (shares[0] >= 0 && shares[1] >= 0 && shares[2] >= 0) {
      return {length2(w - u * shares[1] - v * shares[2]), shares};
    }
  }
  // Otherwise it lies on an edge that has the point on its outer side.
  Foot foot;
  for (int i = 0; i < 3; ++i) {
    if (shares[i] >= 0) continue;
    const int from = (i + 1) % 3;
    const int to = (i + 2) % 3;
    const float share = nearest_share(point, corners[from], corners[to]);
    const float distance2 = length2(point - corners[from] - (corners[to] - corners[from]) * share);
    if (distance2 >= foot.distance2) continue;
    foot = {distance2, vec3(0)};
    foot.shares[from] = 1 - share;
    foot.shares[to] = share;
  }
  return foot;
}

/// Disjoint sets of indices.
class Forest {
 public:
  explicit Forest(size_t count = 0) { reset(count); }

  void reset(size_t count) {
    parents_.resize(count);
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  uint32_t root(uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  /// The root of `onto` becomes the root of both.
  void attach(uint32_t item, uint32_t onto) {
    const uint32_t top = root(onto);
    parents_[root(item)] = top;
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace kiln::scene
