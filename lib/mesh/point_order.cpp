#include "kiln/mesh/point_order.hpp"

#include <meshoptimizer.h>

#include <bit>

#include "kiln/core/parallel.hpp"

namespace kiln::mesh {
namespace {

/// `visit` gets a reference to each.
void for_each_corner(auto& level, const auto& visit) {
  for (auto& triangles : level.triangles) {
    for (auto& triangle : triangles) std::ranges::for_each(triangle, visit);
  }
}

/// The better of meshoptimizer's two orders saves a few percent of the vertices. It takes four
/// times as long, and at a hub its time grows with the square of the faces there.
bool is_worth_best_order(std::span<const Triangle> triangles) {
  constexpr size_t most_triangles = 20000;
  constexpr size_t most_pairs_per_triangle = 150;
  if (triangles.size() > most_triangles) return false;
  // Points that share a counter are too few to pass for a hub.
  std::vector<uint32_t> valences(std::bit_ceil(triangles.size()));
  size_t pairs = 0;
  for (const Triangle& triangle : triangles) {
    for (const uint32_t point : triangle) pairs += valences[point & (valences.size() - 1)]++;
  }
  return pairs <= most_pairs_per_triangle * triangles.size();
}

/// The points that any level uses, in their new order.
std::vector<uint32_t> order_points(const MultiMesh& multi) {
  struct Life {
    uint32_t block = none;
    uint32_t last_level = 0;
  };
  std::vector<Life> lives(multi.points.size());
  std::vector<uint32_t> order;
  order.reserve(lives.size());
  const auto use = [&](uint32_t point, uint32_t block, uint32_t level) {
    Life& life = lives[point];
    if (life.block == none) order.push_back(point);
    life = {std::min(life.block, block), std::max(life.last_level, level)};
  };
  for (uint32_t level = 0; level < multi.levels.size(); ++level) {
    for_each_corner(multi.levels[level], [&](uint32_t point) { use(point, level, level); });
  }
  // The end of a point whose faces all die is drawn by no level.
  for (uint32_t level = 0; level < multi.levels.size(); ++level) {
    for (const auto [start, end] : multi.levels[level].geomorphs) use(end, level + 1, level);
  }
  std::ranges::stable_sort(order, {}, [&](uint32_t point) {
    return std::pair(lives[point].block, none - lives[point].last_level);
  });
  return order;
}

/// The runs of points that the level's indices and pairs name, rising.
std::vector<runtime::Range> used_ranges(const Level& level, uint32_t slots) {
  std::vector<bool> is_used(level.points);
  for_each_corner(level, [&](uint32_t point) { is_used[point] = true; });
  for (const auto [start, end] : level.geomorphs) is_used[start] = is_used[end] = true;
  std::vector<runtime::Range> ranges;
  for (uint32_t point = slots; point < level.points; ++point) {
    if (!is_used[point]) continue;
    if (point == slots || !is_used[point - 1]) ranges.push_back({point, 0});
    ++ranges.back().count;
  }
  return ranges;
}

/// Gives the points their `places`, and has the corners that change index their slots.
void renumber(Level& level, std::span<const uint32_t> places, uint32_t slots) {
  std::ranges::sort(level.geomorphs, {},
                    [&](const runtime::Geomorph& pair) { return places[pair.start]; });
  std::vector<uint32_t> indices(places.begin(), places.begin() + level.points);
  for (uint32_t slot = 0; slot < level.geomorphs.size(); ++slot) {
    runtime::Geomorph& pair = level.geomorphs[slot];
    indices[pair.start] = slot;
    pair = {places[pair.start], places[pair.end]};
  }
  for_each_corner(level, [&](uint32_t& point) { point = indices[point]; });
  level.points += slots - static_cast<uint32_t>(std::ranges::count(indices, none));
  level.ranges = used_ranges(level, slots);
}

}  // namespace

void order_for_vertex_cache(Level& level) {
  constexpr unsigned cache_size = 16;
  for (std::vector<Triangle>& triangles : level.triangles) {
    if (triangles.empty()) continue;
    uint32_t* indices = triangles.front().data();
    if (is_worth_best_order(triangles)) {
      meshopt_optimizeVertexCache(indices, indices, 3 * triangles.size(), level.points);
    } else {
      meshopt_optimizeVertexCacheFifo(indices, indices, 3 * triangles.size(), level.points,
                                      cache_size);
    }
  }
}

void lay_out(MultiMesh& multi) {
  std::vector<Level>& levels = multi.levels;
  for (const Level& level : levels) {
    multi.slots = std::max(multi.slots, static_cast<uint32_t>(level.geomorphs.size()));
  }
  const std::vector<uint32_t> order = order_points(multi);
  Points points(multi.points.format(), multi.slots + order.size());
  std::vector<uint32_t> places(multi.points.size(), none);
  for (uint32_t i = 0; i < order.size(); ++i) {
    places[order[i]] = multi.slots + i;
    std::ranges::copy(multi.points[order[i]], points[multi.slots + i].begin());
  }
  parallel_for(levels.size(), [&](size_t i) { renumber(levels[i], places, multi.slots); });
  const std::vector<runtime::Geomorph>& first = levels.front().geomorphs;
  for (size_t slot = 0; slot < multi.slots; ++slot) {
    const uint32_t point = slot < first.size() ? first[slot].start : multi.slots;
    std::ranges::copy(points[point], points[slot].begin());
  }
  multi.points = std::move(points);
}

}  // namespace kiln::mesh
