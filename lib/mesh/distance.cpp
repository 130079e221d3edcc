#include "kiln/mesh/distance.hpp"

#include <cmath>
#include <utility>

#include "kiln/core/largest.hpp"

namespace kiln::mesh {
namespace {

/// Only distances over this share of the largest so far are looked into.
constexpr float telling_share = 0.6F;
/// The same for the middle of an edge. The distance rises and falls like a tent along it, so the
/// middle has at least half of the peak.
constexpr float telling_share_of_middle = 0.5F;
/// Of the mesh's size. Less is rounding, and to pin it down among slivers would take very long.
constexpr float least_telling = 1e-6F;
/// A face is cut up if it is larger than a sheet's area over this.
constexpr double lattice_cells = 500;
/// An edge is long if its square is larger than that area over this.
constexpr double long_edge_cells = 10000;

/// Lets work go on while its cost is in proportion to the items met. What it leaves out is spread
/// evenly over them.
class Allowance {
 public:
  explicit Allowance(size_t items) : tests_(base + per_item * static_cast<int64_t>(items)) {}

  bool covers_next_item() { return (tests_ += per_item) > 0; }
  void spend(uint32_t tests) { tests_ -= tests; }

 private:
  // In tests of a triangle. Ordinary meshes need about one for each item.
  static constexpr int64_t base = 100'000;
  static constexpr int64_t per_item = 3;

  int64_t tests_;
};

/// From a triangle with a corner at 0 and the edges `u` and `v`. It is exact for a point straight
/// over or under the triangle, and otherwise too large.
float rough_distance(vec3 u, vec3 v, vec3 point) {
  const vec3 normal = cross(u, v);
  const vec3 turned = cross(normal, point);
  const vec2 parts = max(vec2(dot(turned, v), -dot(turned, u)), 0.0F);
  const vec2 shares = parts / std::max(length2(normal), parts.x + parts.y);
  return length(point - u * shares.x - v * shares.y);
}

/// Looks for the point of one sheet that is farthest from another. It works in the scale of the
/// one that it searches.
class FarthestSearch {
 public:
  /// `hints` has for each vertex of `from` one of `to` that lies near, or `none`.
  FarthestSearch(const Sheet& from, const Sheet& to, std::span<const uint32_t> hints)
      : from_(from),
        to_(to),
        zoom_(to.shape().scale / from.shape().scale),
        cell_area_(static_cast<float>(from.area / lattice_cells)),
        hints_(hints),
        distances_(hints.size()),
        allowance_(hints.size() + from.areas.size()) {}

  /// Each takes the largest distance so far, and returns the new one.
  float probe_corners(uint32_t stride, float farthest) {
    begin_pass(farthest, telling_share);
    for (uint32_t vertex = 0; vertex < hints_.size(); vertex += stride) {
      if (allowance_.covers_next_item())
        distances_[vertex] = probe_near(position(vertex), hints_[vertex]);
    }
    return end_pass();
  }

  /// After all corners. An edge may bridge a fold, or cut through one, with both ends on the sheet.
  float probe_edges(float least_length2, float farthest) {
    begin_pass(farthest, telling_share_of_middle);
    const std::vector<vec3>& positions = from_.shape().positions;
    std::vector<uint32_t> met_from(hints_.size(), none);
    for (uint32_t a = 0; a < hints_.size(); ++a) {
      for (const Edge rim : from_.ring(a)) {
        for (const uint32_t b : {rim.from, rim.to}) {
          if (b <= a || std::exchange(met_from[b], a) == a) continue;
          if (length2(positions[a] - positions[b]) < least_length2) continue;
          if (allowance_.covers_next_item() && !is_in_both(a, b)) climb_edge(a, b);
        }
      }
    }
    return end_pass();
  }

  /// After all corners.
  float probe_faces(float farthest) {
    begin_pass(farthest, telling_share);
    const std::vector<Triangle>& triangles = from_.shape().triangles;
    for (uint32_t i = 0; i < triangles.size(); ++i) {
      const auto [a, b, c] = triangles[i];
      const vec3 distances(distances_[a], distances_[b], distances_[c]);
      if (!allowance_.covers_next_item()) continue;
      if (from_.areas[i] <= cell_area_ && !is_telling(distances)) continue;
      if (hints_[a] != none) guess_ = to_.triangle_at[hints_[a]];
      refine({position(a), position(b), position(c)}, from_.areas[i], distances, 0);
    }
    return end_pass();
  }

 private:
  void begin_pass(float farthest, float share) {
    farthest_ = farthest * to_.shape().scale;
    share_ = share;
  }
  float end_pass() const { return farthest_ / to_.shape().scale; }

  vec3 position(uint32_t vertex) const { return from_.shape().positions[vertex] * zoom_; }
  float telling() const { return std::max(farthest_ * share_, least_telling); }
  bool is_telling(vec3 distances) const { return largest(distances) > telling(); }

  /// No more of a hint's ring than is quick to search.
  std::span<const Edge> ring_at(uint32_t hint) const {
    constexpr size_t most = 32;
    return to_.ring(hint).first(std::min(to_.ring(hint).size(), most));
  }

  bool is_in_both(uint32_t a, uint32_t b) const {
    return distances_[a] + distances_[b] == 0 && hints_[a] != none &&
           std::ranges::any_of(ring_at(hints_[a]), [&](Edge rim) {
             return rim.from == hints_[b] || rim.to == hints_[b];
           });
  }

  /// The far edge of the face at a vertex that lies towards the point, or else of any there.
  Edge rim_towards(uint32_t vertex, vec3 point) const {
    const std::vector<vec3>& positions = to_.shape().positions;
    const vec3 at = positions[vertex];
    const std::span<const Edge> ring = ring_at(vertex);
    const vec3 normal = cross(positions[ring[0].from] - at, positions[ring[0].to] - at);
    const vec3 left = cross(normal, point - at);
    const auto leftness = [&](uint32_t other) { return dot(positions[other] - at, left); };
    for (const Edge rim : ring) {
      if (std::min(-leftness(rim.from), leftness(rim.to)) >= 0) return rim;
    }
    return ring[0];
  }

  /// Exact if it is telling, and otherwise too large but still not telling.
  float probe(vec3 point) {
    const float scale = to_.shape().scale;
    const TriangleTree::Hit hit = to_.tree.nearest(point / scale, telling() / scale, guess_);
    allowance_.spend(hit.tests);
    guess_ = hit.triangle;
    // The hit's own square is not scaled, and may be beyond a float.
    const float distance = std::sqrt(foot_on(to_.shape().corners(hit.triangle), point).distance2);
    if (distance > least_telling) farthest_ = std::max(farthest_, distance);
    return distance;
  }

  /// The same. Most points lie close over a face a step or two from their hint, and need no tree.
  float probe_near(vec3 point, uint32_t hint) {
    constexpr int most_steps = 4;
    const std::vector<vec3>& positions = to_.shape().positions;
    for (int step = 0; step < most_steps && hint != none; ++step) {
      const vec3 at = positions[hint];
      if (point == at) return 0;
      const Edge rim = rim_towards(hint, point);
      const vec3 u = positions[rim.from] - at;
      const vec3 v = positions[rim.to] - at;
      const vec3 w = point - at;
      if (const float distance = rough_distance(u, v, w); distance <= telling()) return distance;
      guess_ = to_.triangle_at[hint];
      hint = length2(w - u) < length2(w - v) ? rim.from : rim.to;
    }
    return probe(point);
  }

  /// From the middle towards the peak, in ever smaller steps.
  void climb_edge(uint32_t a, uint32_t b) {
    const auto at = [&](float share) { return mix(position(a), position(b), share); };
    float best = 0.5F;
    float highest = probe_near(at(best), hints_[a]);
    if (highest <= telling()) return;
    for (const float step : {0.25F, 0.125F, 0.0625F}) {
      for (const float share : {best - step, best + step}) {
        const float height = probe(at(share));
        best = height > highest ? share : best;
        highest = std::max(highest, height);
      }
      if (highest < farthest_ * (1 - step)) return;
    }
  }

  /// Halves the longest edge for as long as the inside may hold something farther.
  void refine(const Corners& at, float area, vec3 distances, int depth) {
    constexpr int finest = 4;
    const bool is_coarse = area > cell_area_;
    if (!is_coarse && (depth >= finest || !is_telling(distances))) return;
    const vec3 sizes(distance(at[1], at[2]), distance(at[2], at[0]), distance(at[0], at[1]));
    const int apex = sizes[0] >= std::max(sizes[1], sizes[2]) ? 0 : sizes[1] >= sizes[2] ? 1 : 2;
    if (largest(distances) + sizes[apex] / 2 <= farthest_) return;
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
  float zoom_;
  float cell_area_;
  std::span<const uint32_t> hints_;
  std::vector<float> distances_;
  Allowance allowance_;
  float farthest_ = 0;
  float share_ = telling_share;
  uint32_t guess_ = 0;
};

/// For each vertex of the source, the one of the reduced shape that it became.
std::vector<uint32_t> heirs_of_vertices(const Triangulation& source, const Triangulation& reduced,
                                        std::span<const uint32_t> heirs_of_points) {
  std::vector<uint32_t> heirs(source.positions.size(), none);
  for (uint32_t point = 0; point < heirs_of_points.size(); ++point) {
    if (source.vertices[point] == none || heirs_of_points[point] == none) continue;
    heirs[source.vertices[point]] = reduced.vertices[heirs_of_points[point]];
  }
  return heirs;
}

/// For each vertex of the reduced shape, the nearest of those that became it.
std::vector<uint32_t> nearest_forebears(const Triangulation& source, const Triangulation& reduced,
                                        std::span<const uint32_t> heirs) {
  const float zoom = reduced.scale / source.scale;
  std::vector<uint32_t> forebears(reduced.positions.size(), none);
  std::vector<float> gaps(forebears.size(), std::numeric_limits<float>::infinity());
  for (uint32_t vertex = 0; vertex < heirs.size(); ++vertex) {
    const uint32_t heir = heirs[vertex];
    if (heir == none) continue;
    const float gap = length2(source.positions[vertex] * zoom - reduced.positions[heir]);
    forebears[heir] = gap < gaps[heir] ? vertex : forebears[heir];
    gaps[heir] = std::min(gaps[heir], gap);
  }
  return forebears;
}

}  // namespace

Sheet::Sheet(const Points& points, std::vector<Triangle> triangles)
    : tree(points, std::move(triangles)),
      areas(shape().triangles.size()),
      starts(shape().positions.size() + 2),
      rims(3 * areas.size()),
      triangle_at(shape().positions.size()) {
  for (uint32_t triangle = 0; triangle < areas.size(); ++triangle) {
    area += areas[triangle] = length(area_normal(shape().corners(triangle)));
    for (const uint32_t vertex : shape().triangles[triangle]) ++starts[vertex + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (uint32_t triangle = 0; triangle < areas.size(); ++triangle) {
    const auto [a, b, c] = shape().triangles[triangle];
    rims[starts[a + 1]++] = {b, c};
    rims[starts[b + 1]++] = {c, a};
    rims[starts[c + 1]++] = {a, b};
    triangle_at[a] = triangle_at[b] = triangle_at[c] = triangle;
  }
}

float largest_distance(const Sheet& source, const Sheet& reduced, std::span<const uint32_t> heirs) {
  const std::vector<uint32_t> onward = heirs_of_vertices(source.shape(), reduced.shape(), heirs);
  const std::vector<uint32_t> back = nearest_forebears(source.shape(), reduced.shape(), onward);
  std::array searches{FarthestSearch(source, reduced, onward),
                      FarthestSearch(reduced, source, back)};
  float farthest = 0;
  // A sparse pass first, since the larger the distance known, the sooner each search ends.
  for (const uint32_t stride : {32, 1}) {
    for (FarthestSearch& search : searches) farthest = search.probe_corners(stride, farthest);
  }
  farthest = searches[1].probe_edges(0, farthest);
  // Where two edges cross, either shows the gap. So of the source's, the long ones are enough.
  farthest = searches[0].probe_edges(static_cast<float>(source.area / long_edge_cells), farthest);
  for (FarthestSearch& search : searches) farthest = search.probe_faces(farthest);
  return farthest;
}

}  // namespace kiln::mesh
