#include "kiln/mesh/distance.hpp"

#include <cmath>

namespace kiln::mesh {
namespace {

/// Only distances over this share of the largest so far are looked into.
constexpr float telling_share = 0.7F;
/// Of the mesh's size. Less is rounding, and to pin it down among slivers would take very long.
constexpr float least_telling = 1e-6F;

/// Looks for the point of one sheet that is farthest from another.
class FarthestSearch {
 public:
  /// `hints` has for each point of `from` one of `to` that lies near, or `none`.
  FarthestSearch(const Sheet& from, const Sheet& to, std::span<const uint32_t> hints,
                 float& farthest)
      : from_(from), to_(to), hints_(hints), farthest_(farthest), distances_(hints.size()) {}

  void probe_corners(uint32_t stride) {
    for (uint32_t point = 0; point < hints_.size(); point += stride) {
      if (!from_.star(point).empty())
        distances_[point] = probe_near(from_.positions[point], hints_[point]);
    }
  }

  /// After all corners.
  void probe_faces() {
    const auto cells = static_cast<float>(std::clamp<size_t>(from_.triangles.size(), 500, 4000));
    cell_area_ =
        static_cast<float>(std::accumulate(from_.areas.begin(), from_.areas.end(), 0.0)) / cells;
    for (size_t i = 0; i < from_.triangles.size(); ++i) {
      const Triangle& triangle = from_.triangles[i];
      const vec3 distances(distances_[triangle[0]], distances_[triangle[1]],
                           distances_[triangle[2]]);
      if (from_.areas[i] <= cell_area_ && !is_telling(distances)) continue;
      if (const uint32_t hint = hints_[triangle[0]]; hint != none && !to_.star(hint).empty())
        guess_ = to_.star(hint).front();
      refine(from_.corners(triangle), from_.areas[i], distances, 0);
    }
  }

 private:
  float telling() const { return std::max(farthest_ * telling_share, least_telling); }

  bool is_telling(vec3 distances) const {
    return std::max({distances[0], distances[1], distances[2]}) > telling();
  }

  /// Exact if it is telling, and otherwise too large but still not telling.
  float probe(vec3 point) {
    const TriangleTree::Hit hit =
        to_.tree.nearest(point / to_.scale, telling() / to_.scale, guess_);
    guess_ = hit.triangle;
    const float distance = std::sqrt(hit.foot.distance2) * to_.scale;
    if (distance > least_telling) farthest_ = std::max(farthest_, distance);
    return distance;
  }

  /// The same. Most points lie close over a face at their hint, and need no tree.
  float probe_near(vec3 point, uint32_t hint) {
    if (hint == none) return probe(point);
    for (const uint32_t triangle : to_.star(hint)) {
      if (point == to_.positions[hint]) return 0;
      guess_ = triangle;
      const auto [a, b, c] = to_.corners(to_.triangles[triangle]);
      const vec3 normal = cross(b - a, c - a);
      const vec3 turned = cross(normal, point - a);
      const vec2 shares(dot(turned, c - a), -dot(turned, b - a));
      const float size = length2(normal);
      if (!(std::min(std::min(shares.x, shares.y), size - shares.x - shares.y) > 0)) continue;
      const float distance =
          length(point - a - (b - a) * (shares.x / size) - (c - a) * (shares.y / size));
      if (distance <= telling()) return distance;
    }
    return probe(point);
  }

  /// Halves the longest edge for as long as the inside may hold something farther.
  void refine(const Corners& at, float area, vec3 distances, int depth) {
    constexpr int finest = 4;
    const bool is_coarse = area > cell_area_;
    if (!is_coarse && (depth >= finest || !is_telling(distances))) return;
    const vec3 sizes(distance(at[1], at[2]), distance(at[2], at[0]), distance(at[0], at[1]));
    const int apex = sizes[0] >= std::max(sizes[1], sizes[2]) ? 0 : sizes[1] >= sizes[2] ? 1 : 2;
    if (std::max({distances[0], distances[1], distances[2]}) + sizes[apex] / 2 <= farthest_) return;
    const int from = (apex + 1) % 3;
    const int to = (apex + 2) % 3;
    const vec3 middle = (at[from] + at[to]) * 0.5F;
    const float between = probe(middle);
    for (const int end : {from, to}) {
      refine({at[apex], at[end], middle}, area / 2, {distances[apex], distances[end], between},
             is_coarse ? depth : depth + 1);
    }
  }

  const Sheet& from_;
  const Sheet& to_;
  std::span<const uint32_t> hints_;
  float& farthest_;
  std::vector<float> distances_;
  float cell_area_ = 0;
  uint32_t guess_ = 0;
};

/// For each point of the reduced sheet, the nearest of those that became it.
std::vector<uint32_t> nearest_forebears(const Sheet& source, const Sheet& reduced,
                                        std::span<const uint32_t> heirs) {
  std::vector<uint32_t> forebears(reduced.positions.size(), none);
  std::vector<float> gaps(forebears.size(), std::numeric_limits<float>::infinity());
  for (uint32_t point = 0; point < heirs.size(); ++point) {
    const uint32_t heir = heirs[point];
    if (heir == none) continue;
    const float gap = length2(source.positions[point] - reduced.positions[heir]);
    forebears[heir] = gap < gaps[heir] ? point : forebears[heir];
    gaps[heir] = std::min(gaps[heir], gap);
  }
  return forebears;
}

}  // namespace

Sheet::Sheet(const Points& points, std::vector<Triangle> all, float unit)
    : scale(unit),
      triangles(std::move(all)),
      tree(points, triangles),
      positions(points.size()),
      starts(points.size() + 2),
      stars(3 * triangles.size()) {
  for (size_t point = 0; point < positions.size(); ++point)
    positions[point] = points.position(point) * scale;
  areas.reserve(triangles.size());
  for (const Triangle& triangle : triangles) {
    areas.push_back(length(area_normal(corners(triangle))));
    for (const uint32_t point : triangle) ++starts[point + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
    for (const uint32_t point : triangles[triangle]) stars[starts[point + 1]++] = triangle;
  }
}

float largest_distance(const Sheet& source, const Sheet& reduced, std::span<const uint32_t> heirs) {
  const std::vector<uint32_t> forebears = nearest_forebears(source, reduced, heirs);
  float farthest = 0;
  std::array searches{FarthestSearch(source, reduced, heirs, farthest),
                      FarthestSearch(reduced, source, forebears, farthest)};
  // A sparse pass first, since the larger the distance known, the sooner each search ends.
  for (const uint32_t stride : {32, 1}) {
    for (FarthestSearch& search : searches) search.probe_corners(stride);
  }
  for (FarthestSearch& search : searches) search.probe_faces();
  return farthest / source.scale;
}

}  // namespace kiln::mesh
