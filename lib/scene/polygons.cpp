// Ear clipping (Meisters, "Polygons have ears", 1975). The ear with the shortest diagonal goes
// first, which keeps triangles compact, follows a polygon that is not flat, and keeps the search
// for corners inside an ear local.

#include "kiln/scene/polygons.hpp"

#include <cmath>
#include <functional>
#include <queue>

namespace kiln::scene {
namespace {

using glm::dvec2;

/// Twice the area of a triangle. Positive if it turns left.
double turn(dvec2 a, dvec2 b, dvec2 c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// A triangle that turns left, with a margin around it.
class Ear {
 public:
  Ear(dvec2 before, dvec2 tip, dvec2 after, double margin)
      : corners_{before, tip, after},
        low_(min(before, min(tip, after)) - margin),
        high_(max(before, max(tip, after)) + margin),
        diagonal_slack_(margin * distance(before, after)) {}

  /// Whether it may reach into a box. Exact for a box that is a point.
  bool meets(dvec2 low, dvec2 high) const {
    if (low.x > high_.x || low.y > high_.y || high.x < low_.x || high.y < low_.y) return false;
    const auto reach = [&](dvec2 from, dvec2 to) {
      return turn(from, to, {to.y < from.y ? high.x : low.x, to.x > from.x ? high.y : low.y});
    };
    const auto& [before, tip, after] = corners_;
    return reach(before, tip) >= 0 && reach(tip, after) >= 0 &&
           reach(after, before) >= -diagonal_slack_;
  }

  /// Whether the outline runs into it, at a `point` that it meets. A bridge to a hole brings the
  /// outline back to the same place, which is harmless unless it goes on between the ear's sides.
  bool is_entered(dvec2 from, dvec2 point, dvec2 to) const {
    const auto& [before, tip, after] = corners_;
    if (point == before || point == after) return false;
    if (point != tip) return true;
    const auto between_sides = [&](dvec2 end) {
      return turn(corners_[0], corners_[1], end) > 0 && turn(corners_[1], corners_[2], end) > 0;
    };
    return between_sides(from) || between_sides(to);
  }

 private:
  std::array<dvec2, 3> corners_;
  dvec2 low_, high_;
  double diagonal_slack_;
};

/// A k-d tree that finds the points in an ear.
class PointTree {
 public:
  explicit PointTree(std::span<const dvec2> points) : nodes_(points.size()) {
    for (uint32_t i = 0; i < nodes_.size(); ++i) nodes_[i] = {points[i], {}, {}, i};
    build(nodes_);
  }

  template <class Predicate>
  bool any_of(const Ear& ear, const Predicate& predicate) {
    return any_of(nodes_, ear, predicate);
  }

  size_t visits() const { return visits_; }

 private:
  /// The middle node of a range is the root of that range, and has its bounds.
  struct Node {
    dvec2 point, low, high;
    uint32_t index;
  };

  static void build(std::span<Node> range) {
    if (range.empty()) return;
    dvec2 low = range[0].point;
    dvec2 high = low;
    for (const Node& node : range) {
      low = min(low, node.point);
      high = max(high, node.point);
    }
    const int axis = high.x - low.x >= high.y - low.y ? 0 : 1;
    const size_t middle = range.size() / 2;
    std::ranges::nth_element(range, range.begin() + std::ssize(range) / 2, {},
                             [axis](const Node& node) { return node.point[axis]; });
    range[middle].low = low;
    range[middle].high = high;
    build(range.first(middle));
    build(range.subspan(middle + 1));
  }

  template <class Predicate>
  bool any_of(std::span<const Node> range, const Ear& ear, const Predicate& predicate) {
    if (range.empty()) return false;
    ++visits_;
    const size_t middle = range.size() / 2;
    const Node& root = range[middle];
    if (!ear.meets(root.low, root.high)) return false;
    return (ear.meets(root.point, root.point) && predicate(root.index)) ||
           any_of(range.first(middle), ear, predicate) ||
           any_of(range.subspan(middle + 1), ear, predicate);
  }

  std::vector<Node> nodes_;
  size_t visits_ = 0;
};

class EarClipper {
 public:
  /// `points` run counter-clockwise, and rounding may have moved each by `noise`.
  EarClipper(std::span<const dvec2> points, double noise, std::vector<Triangle>& triangles)
      : points_(points), noise_(noise), tree_(points), left_(points.size()), triangles_(triangles) {
    const auto count = static_cast<uint32_t>(points.size());
    links_.reserve(count);
    for (uint32_t i = 0; i < count; ++i)
      links_.push_back({(i + count - 1) % count, (i + 1) % count});
  }

  void run() {
    for (const Rule rule : {Rule::clear_ears, Rule::ears, Rule::convex_corners, Rule::any_corner}) {
      // In a simple polygon a cut changes only its neighbours, and one sweep does it all. A spike
      // that is cut may have stood in the way of any ear.
      while (sweep(rule) && has_time()) {
      }
    }
  }

 private:
  /// What may be cut off. Each rule applies to what those before it have left.
  enum class Rule : uint8_t {
    clear_ears,      ///< Ears that owe nothing to rounding, so straight corners make no slivers.
    ears,            ///< All that a simple polygon needs.
    convex_corners,  ///< For an outline that crosses itself.
    any_corner
  };

  struct Link {
    uint32_t before, after;  ///< `none` once the corner is cut off.
  };

  struct Candidate {
    double cost;
    uint32_t tip, before, after;
    auto operator<=>(const Candidate&) const = default;
  };

  /// A maze needs a few hundred visits for each corner. Only junk runs out.
  bool has_time() const { return tree_.visits() < 4096 * points_.size(); }

  /// Cuts until the rule allows no more. Returns whether another sweep may help.
  bool sweep(Rule rule) {
    const size_t at_start = left_;
    margin_ = rule == Rule::clear_ears ? noise_ : 0;
    for (uint32_t tip = 0; tip < links_.size(); ++tip) {
      if (links_[tip].after != none) offer(tip, rule);
    }
    while (left_ > 2 && !queue_.empty()) {
      const auto [cost, tip, before, after] = queue_.top();
      queue_.pop();
      if (links_[tip].before != before || links_[tip].after != after) continue;
      if (cost > 0 && rule <= Rule::ears && !(has_time() && is_ear(tip))) continue;
      triangles_.push_back({before, tip, after});
      links_[before].after = after;
      links_[after].before = before;
      links_[tip] = {none, none};
      --left_;
      offer(before, rule);
      offer(after, rule);
    }
    return left_ > 2 && left_ < at_start;
  }

  void offer(uint32_t tip, Rule rule) {
    if (left_ <= 2) return;
    const auto [before, after] = links_[tip];
    const dvec2 a = points_[before];
    const dvec2 b = points_[tip];
    const dvec2 c = points_[after];
    const double area = turn(a, b, c);
    const double diagonal = distance(a, c);
    if (area == 0 && dot(b - a, c - b) <= 0) {
      // A repeated corner or a spike covers nothing, and hides which way its neighbours turn.
      queue_.push({0, tip, before, after});
    } else if (area > margin_ * diagonal || rule == Rule::any_corner) {
      queue_.push({diagonal, tip, before, after});
    }
  }

  bool is_ear(uint32_t tip) {
    const Ear ear(points_[links_[tip].before], points_[tip], points_[links_[tip].after], margin_);
    return !tree_.any_of(ear, [&](uint32_t other) {
      const auto [before, after] = links_[other];
      return after != none && other != tip &&
             ear.is_entered(points_[before], points_[other], points_[after]);
    });
  }

  std::span<const dvec2> points_;
  double noise_;
  double margin_ = 0;
  PointTree tree_;
  std::vector<Link> links_;
  size_t left_;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue_;
  std::vector<Triangle>& triangles_;
};

dvec3 normal_of(std::span<const vec3> corners, const Triangle& triangle) {
  return area_normal<dvec3>({corners[triangle[0]], corners[triangle[1]], corners[triangle[2]]});
}

/// Along the diagonal from corner 0, unless that folds or flattens a half and the other does less.
void split_quad(std::span<const vec3> corners, std::vector<Triangle>& triangles) {
  using Halves = std::array<Triangle, 2>;
  constexpr Halves usual{{{0, 1, 2}, {0, 2, 3}}};
  constexpr Halves other{{{1, 2, 3}, {1, 3, 0}}};
  // The smaller half's area as seen along the quad's normal, times a factor that both splits share.
  const auto smaller = [&](const Halves& halves) {
    const dvec3 first = normal_of(corners, halves[0]);
    const dvec3 second = normal_of(corners, halves[1]);
    return std::pair(std::min(dot(first, first + second), dot(second, first + second)),
                     length2(first + second));
  };
  constexpr double sliver = 1e-5;
  const auto [half, whole] = smaller(usual);
  const Halves& halves = half < sliver * whole && smaller(other).first > half ? other : usual;
  triangles.insert(triangles.end(), halves.begin(), halves.end());
}

/// The corners as seen against `normal`. They stay exact in a plane of the axes.
std::vector<dvec2> flatten(std::span<const vec3> corners, dvec3 normal) {
  const dvec3 size = abs(normal);
  const int up = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
  int x = (up + 1) % 3;
  int y = (up + 2) % 3;
  if (normal[up] < 0) std::swap(x, y);
  std::vector<dvec2> points;
  points.reserve(corners.size());
  for (const vec3 corner : corners) {
    dvec3 point = dvec3(corner) - dvec3(corners[0]);
    point -= normal * (dot(normal, point) / length2(normal));
    points.emplace_back(point[x], point[y]);
  }
  return points;
}

}  // namespace

void triangulate(std::span<const vec3> corners, std::vector<Triangle>& triangles) {
  const auto count = static_cast<uint32_t>(corners.size());
  if (count < 3) return;
  if (count == 3) return triangles.push_back({0, 1, 2});
  if (count == 4) return split_quad(corners, triangles);

  dvec3 normal(0);
  for (uint32_t i = 2; i < count; ++i) normal += normal_of(corners, {0, i - 1, i});
  if (!std::isnormal(length2(normal))) {
    // It has no area, or a corner is no number: any triangles will do.
    for (uint32_t i = 2; i < count; ++i) triangles.push_back({0, i - 1, i});
    return;
  }
  double reach = 0;
  for (const vec3 corner : corners) reach = std::max(reach, length(dvec3(corner)));
  const double noise = 2 * reach * std::numeric_limits<float>::epsilon();
  EarClipper(flatten(corners, normal), noise, triangles).run();
}

void triangulate(std::span<const vec3> corners, std::span<const uint32_t> points,
                 std::vector<Triangle>& triangles) {
  const size_t known = triangles.size();
  triangulate(corners, triangles);
  for (Triangle& triangle : std::span(triangles).subspan(known)) {
    for (uint32_t& corner : triangle) corner = points[corner];
  }
}

}  // namespace kiln::scene
