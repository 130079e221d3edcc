#include "kiln/mesh/triangle_tree.hpp"

#include <cmath>

namespace kiln::mesh {
namespace {

/// Only distances over this share of the largest so far are looked into.
constexpr float telling_share = 0.7F;

/// Looks for the point of some triangles that is farthest from a surface.
class FarthestSearch {
 public:
  FarthestSearch(const TriangleTree& surface, float known) : surface_(surface), farthest_(known) {}

  float farthest() const { return farthest_; }

  /// Exact if it is telling, and otherwise too large but still not telling.
  float probe(vec3 point) {
    const TriangleTree::Hit hit = surface_.nearest(point, farthest_ * telling_share, guess_);
    guess_ = hit.triangle;
    const float distance = std::sqrt(hit.foot.distance2);
    farthest_ = std::max(farthest_, distance);
    return distance;
  }

  /// Halves the longest edge for as long as the inside may hold something farther.
  void refine(const Corners& at, vec3 distances, float spacing, int depth = 0) {
    constexpr int finest = 4;
    const vec3 sizes(distance(at[1], at[2]), distance(at[2], at[0]), distance(at[0], at[1]));
    const int apex = sizes[0] >= std::max(sizes[1], sizes[2]) ? 0 : sizes[1] >= sizes[2] ? 1 : 2;
    const float worst = std::max({distances[0], distances[1], distances[2]});
    const bool is_large = length(area_normal(at)) > spacing * spacing;
    const bool is_suspect = worst > farthest_ * telling_share && depth < finest;
    if (!(is_large || is_suspect) || worst + sizes[apex] / 2 <= farthest_) return;
    const int from = (apex + 1) % 3;
    const int to = (apex + 2) % 3;
    const vec3 middle = (at[from] + at[to]) * 0.5F;
    const float between = probe(middle);
    for (const int end : {from, to}) {
      refine({at[apex], at[end], middle}, {distances[apex], distances[end], between}, spacing,
             is_large ? depth : depth + 1);
    }
  }

 private:
  const TriangleTree& surface_;
  float farthest_;
  uint32_t guess_ = 0;
};

}  // namespace

float unit_scale(float length) {
  return length > 0 ? std::ldexp(1.0F, -std::clamp(std::ilogb(length), -100, 100)) : 1;
}

TriangleTree::TriangleTree(const Points& points, std::span<const Triangle> triangles)
    : triangles_(triangles.begin(), triangles.end()), places_(points.size(), none) {
  Box bounds;
  for (Triangle& triangle : triangles_) {
    for (uint32_t& point : triangle) {
      if (places_[point] == none) {
        places_[point] = static_cast<uint32_t>(positions_.size());
        bounds.add(positions_.emplace_back(points.position(point)));
      }
      point = places_[point];
    }
  }
  scale_ = unit_scale(bounds.diagonal());
  for (vec3& position : positions_) position *= scale_;
  std::vector<Item> items(triangles_.size());
  for (uint32_t i = 0; i < items.size(); ++i) items[i] = {point_at(corners(i), vec3(1.0F / 3)), i};
  build(items, 0);
}

Box TriangleTree::build(std::span<Item> items, int depth) {
  constexpr size_t leaf_size = 4;
  const size_t self = branches_.size();
  branches_.emplace_back();
  Box box;
  if (items.size() <= leaf_size) {
    const auto first = static_cast<uint32_t>(order_.size());
    for (const Item& item : items) {
      order_.push_back(item.triangle);
      for (const vec3 corner : corners(item.triangle)) box.add(corner);
    }
    branches_[self] = {box, first, static_cast<uint32_t>(items.size())};
    return box;
  }
  for (const Item& item : items) box.add(item.center);
  const vec3 size = box.high - box.low;
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const float middle = box.center()[axis];
  size_t half = std::partition(items.begin(), items.end(),
                               [&](const Item& item) { return item.center[axis] < middle; }) -
                items.begin();
  // Halving by count from half the greatest depth on keeps within it.
  if (half == 0 || half == items.size() || depth >= max_depth / 2) half = items.size() / 2;
  box = build(items.first(half), depth + 1);
  const auto second = static_cast<uint32_t>(branches_.size());
  const Box other = build(items.subspan(half), depth + 1);
  box.add(other.low);
  box.add(other.high);
  branches_[self] = {box, second, 0};
  return box;
}

TriangleTree::Hit TriangleTree::nearest(vec3 point, float near_enough, uint32_t guess) const {
  point *= scale_;
  const float enough = (near_enough * scale_) * (near_enough * scale_);
  Hit best{guess, foot_on(corners(guess), point)};
  struct Visit {
    float gap;
    uint32_t branch;
  };
  std::array<Visit, max_depth> put_off;
  size_t waiting = 0;
  for (Visit visit{0, 0}; best.foot.distance2 > enough;) {
    const Branch& branch = branches_[visit.branch];
    if (visit.gap < best.foot.distance2) {
      if (branch.count == 0) {
        const Visit left{branches_[visit.branch + 1].box.distance2(point), visit.branch + 1};
        const Visit right{branches_[branch.first].box.distance2(point), branch.first};
        const bool right_is_nearer = right.gap < left.gap;
        put_off[waiting++] = right_is_nearer ? left : right;
        visit = right_is_nearer ? right : left;
        continue;
      }
      for (uint32_t i = branch.first; i < branch.first + branch.count; ++i) {
        const Foot foot = foot_on(corners(order_[i]), point);
        if (foot.distance2 < best.foot.distance2) best = {order_[i], foot};
      }
    }
    if (waiting == 0) break;
    visit = put_off[--waiting];
  }
  best.foot.distance2 /= scale_ * scale_;
  return best;
}

std::optional<TriangleTree::Hit> TriangleTree::first_front(
    vec3 from, vec3 to, const std::function<bool(const Hit&)>& counts) const {
  const vec3 along = (to - from) * scale_;
  from *= scale_;
  const vec3 slowness = clamp(1.0F / along, -1e30F, 1e30F);
  std::optional<Hit> first;
  float end = 1;
  std::array<uint32_t, max_depth + 1> put_off{0};
  for (size_t waiting = 1; waiting > 0;) {
    const uint32_t index = put_off[--waiting];
    const Branch& branch = branches_[index];
    const vec3 low = (branch.box.low - from) * slowness;
    const vec3 high = (branch.box.high - from) * slowness;
    const vec3 in = min(low, high);
    const vec3 out = max(low, high);
    if (std::max({in.x, in.y, in.z, 0.0F}) > std::min({out.x, out.y, out.z, end})) continue;
    if (branch.count == 0) {
      put_off[waiting++] = branch.first;
      put_off[waiting++] = index + 1;
    }
    for (uint32_t i = branch.first; i < branch.first + branch.count; ++i) {
      // Moeller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
      const auto [a, b, c] = corners(order_[i]);
      const vec3 normal = cross(b - a, c - a);
      const float facing = -dot(normal, along);
      if (!(facing > 0)) continue;
      const vec3 turned = cross(from - a, along) / facing;
      const float u = dot(c - a, turned);
      const float v = -dot(b - a, turned);
      const float share = dot(from - a, normal) / facing;
      const bool meets = u >= 0 && v >= 0 && u + v <= 1 && share >= 0 && share < end;
      if (!meets) continue;
      if (const Hit hit{order_[i], {.shares = {1 - u - v, u, v}}}; counts(hit)) {
        first = hit;
        end = share;
      }
    }
  }
  return first;
}

float TriangleTree::farthest_from(const TriangleTree& other, float known) const {
  const auto lattice_cells = static_cast<float>(std::clamp<size_t>(triangles_.size(), 500, 4000));
  FarthestSearch search(other, known);
  std::vector<float> distances(positions_.size(), -1);
  // Two levels of one point array have many corners in common.
  for (size_t point = 0; point < std::min(places_.size(), other.places_.size()); ++point) {
    const uint32_t own = places_[point];
    const uint32_t twin = other.places_[point];
    if (own == none || twin == none) continue;
    if (positions_[own] * other.scale_ == other.positions_[twin] * scale_) distances[own] = 0;
  }
  // A sparse pass first, since the larger the distance known, the sooner each search ends.
  for (size_t i = 0; i < positions_.size(); i += 32) {
    if (distances[i] < 0) distances[i] = search.probe(positions_[i] / scale_);
  }
  float area = 0;
  for (const uint32_t triangle : order_) {
    area += length(area_normal(corners(triangle)));
    for (const uint32_t point : triangles_[triangle]) {
      if (distances[point] < 0) distances[point] = search.probe(positions_[point] / scale_);
    }
  }
  const float spacing = std::sqrt(area / lattice_cells) / scale_;
  for (const uint32_t triangle : order_) {
    const auto [a, b, c] = triangles_[triangle];
    search.refine({positions_[a] / scale_, positions_[b] / scale_, positions_[c] / scale_},
                  {distances[a], distances[b], distances[c]}, spacing);
  }
  return search.farthest();
}

void TriangleTree::for_each_in(Box box, const std::function<void(uint32_t)>& visit) const {
  box = {box.low * scale_, box.high * scale_};
  std::array<uint32_t, max_depth + 1> put_off{0};
  for (size_t waiting = 1; waiting > 0;) {
    const uint32_t index = put_off[--waiting];
    const Branch& branch = branches_[index];
    if (!meet(branch.box, box)) continue;
    if (branch.count == 0) {
      put_off[waiting++] = branch.first;
      put_off[waiting++] = index + 1;
    }
    for (uint32_t i = branch.first; i < branch.first + branch.count; ++i) {
      Box own;
      for (const vec3 corner : corners(order_[i])) own.add(corner);
      if (meet(own, box)) visit(order_[i]);
    }
  }
}

float largest_distance(const TriangleTree& a, const TriangleTree& b) {
  return b.farthest_from(a, a.farthest_from(b, 0));
}

}  // namespace kiln::mesh
