#include "kiln/mesh/triangle_tree.hpp"

#include <bit>

namespace kiln::mesh {
namespace {

bool meet(const Box& a, const Box& b) {
  return all(lessThanEqual(a.low, b.high)) && all(lessThanEqual(b.low, a.high));
}

}  // namespace

TriangleTree::TriangleTree(const Points& points, std::vector<Triangle> triangles)
    : shape_(points, std::move(triangles)) {
  std::vector<Item> items(shape_.triangles.size());
  for (uint32_t i = 0; i < items.size(); ++i)
    items[i] = {std::bit_cast<std::array<float, 3>>(point_at(shape_.corners(i), vec3(1.0F / 3))),
                i};
  order_.reserve(items.size());
  branches_.reserve(items.size());
  build(items, shape_.bounds, 0);
}

TriangleTree::Split TriangleTree::halve(std::span<Item> items, const Box& cell) {
  const vec3 size = cell.high - cell.low;
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const float middle = cell.center()[axis];
  // Unlike std::partition, this has no branch that goes either way by chance.
  Item* first_high = items.data();
  for (Item& item : items) {
    const bool is_low = item.center[axis] < middle;
    std::swap(item, *first_high);
    first_high += static_cast<int>(is_low);
  }
  Split split{static_cast<size_t>(first_high - items.data()), cell, cell};
  split.low.high[axis] = split.high.low[axis] = middle;
  return split;
}

Box TriangleTree::build(std::span<Item> items, Box cell, int depth) {
  constexpr size_t leaf_size = 4;
  const size_t self = branches_.size();
  branches_.emplace_back();
  Box box;
  if (items.size() <= leaf_size) {
    const auto first = static_cast<uint32_t>(order_.size());
    for (const Item& item : items) {
      order_.push_back(item.triangle);
      for (const vec3 corner : shape_.corners(item.triangle)) box.add(corner);
    }
    branches_[self] = {box, first, static_cast<uint32_t>(items.size())};
    return box;
  }
  Split split = halve(items, cell);
  if (8 * std::min(split.count, items.size() - split.count) < items.size()) {
    // The cell is much larger than what is in it.
    cell = {};
    for (const Item& item : items) cell.add(std::bit_cast<vec3>(item.center));
    split = halve(items, cell);
  }
  // Halving by count from half the greatest depth on keeps within it.
  if (split.count == 0 || split.count == items.size() || depth >= max_depth / 2)
    split = {items.size() / 2, cell, cell};
  box = build(items.first(split.count), split.low, depth + 1);
  const auto second = static_cast<uint32_t>(branches_.size());
  const Box other = build(items.subspan(split.count), split.high, depth + 1);
  box.add(other.low);
  box.add(other.high);
  branches_[self] = {box, second, 0};
  return box;
}

TriangleTree::Hit TriangleTree::nearest(vec3 point, float near_enough, uint32_t guess) const {
  point *= shape_.scale;
  const float enough = (near_enough * shape_.scale) * (near_enough * shape_.scale);
  Hit best{guess, foot_on(shape_.corners(guess), point)};
  struct Visit {
    float gap;
    uint32_t branch;
  };
  std::array<Visit, max_depth> put_off;
  size_t waiting = 0;
  uint32_t tests = 1;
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
      tests += branch.count;
      for (uint32_t i = branch.first; i < branch.first + branch.count; ++i) {
        const Foot foot = foot_on(shape_.corners(order_[i]), point);
        if (foot.distance2 < best.foot.distance2) best = {order_[i], foot};
      }
    }
    if (waiting == 0) break;
    visit = put_off[--waiting];
  }
  best.foot.distance2 /= shape_.scale * shape_.scale;
  best.tests = tests;
  return best;
}

std::optional<TriangleTree::Hit> TriangleTree::first_front(
    vec3 from, vec3 to, const std::function<bool(const Hit&)>& counts) const {
  const vec3 along = (to - from) * shape_.scale;
  from *= shape_.scale;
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
      const auto [a, b, c] = shape_.corners(order_[i]);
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

void TriangleTree::for_each_in(Box box, const std::function<void(uint32_t)>& visit) const {
  box = {box.low * shape_.scale, box.high * shape_.scale};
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
      for (const vec3 corner : shape_.corners(order_[i])) own.add(corner);
      if (meet(own, box)) visit(order_[i]);
    }
  }
}

}  // namespace kiln::mesh
