#include "kiln/mesh/crowd/solid.hpp"

#include <bit>
#include <bitset>
#include <cmath>
#include <queue>

#include "kiln/core/largest.hpp"

namespace kiln::mesh {
namespace {

using glm::ivec3;

constexpr int margin = 2;
constexpr uint32_t all_neighbors = (1U << Solid::neighbor_count) - 1;

/// The seven to the other corners of a cube, and then their opposites.
ivec3 direction(int index) {
  const int corner = index % 7 + 1;
  return ivec3(corner & 1, corner >> 1 & 1, corner >> 2) * (index < 7 ? 1 : -1);
}

/// For each set of a cell's neighbours, whether it is all of one piece.
std::bitset<all_neighbors + 1> connected_sets() {
  std::array<uint32_t, Solid::neighbor_count> touching{};
  for (int a = 0; a < Solid::neighbor_count; ++a) {
    for (int b = 0; b < Solid::neighbor_count; ++b) {
      for (int step = 0; step < Solid::neighbor_count; ++step) {
        if (direction(a) + direction(step) == direction(b)) touching[a] |= 1U << b;
      }
    }
  }
  std::bitset<all_neighbors + 1> connected;
  for (uint32_t set = 1; set <= all_neighbors; ++set) {
    uint32_t left = set & (set - 1);
    for (uint32_t front = set ^ left; front != 0;) {
      const uint32_t found = touching[std::countr_zero(front)] & left;
      front = (front & (front - 1)) | found;
      left ^= found;
    }
    connected[set] = left == 0;
  }
  return connected;
}

/// Goes breadth first from the cells of `queue`, into those for which `enter(from, to)` is true.
void spread(const Solid& solid, std::vector<size_t> queue, const auto& enter) {
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const int step : solid.steps) {
      const size_t cell = queue[next] + step;
      if (cell < solid.cells.size() && enter(queue[next], cell)) queue.push_back(cell);
    }
  }
}

std::vector<size_t> filled_cells(const Solid& solid) {
  std::vector<size_t> filled;
  for (size_t cell = 0; cell < solid.cells.size(); ++cell) {
    if (solid.has(cell)) filled.push_back(cell);
  }
  return filled;
}

}  // namespace

Solid::Solid(const Mesh& mesh) {
  constexpr double most_along = 96;
  constexpr double most_cells = 200000;
  const Box box = mesh.points.bounds();
  const dvec3 extent = dvec3(box.high) - dvec3(box.low);
  spacing = static_cast<float>(std::max(largest(extent) / most_along,
                                        std::cbrt(extent.x * extent.y * extent.z / most_cells)));
  origin = box.low;
  size = ivec3(extent / double{spacing}) + 2 + 2 * margin;
  for (int i = 0; i < neighbor_count; ++i) {
    steps[i] = direction(i).x + size.x * (direction(i).y + size.y * direction(i).z);
  }
  cells.assign(static_cast<size_t>(size.x) * size.y * size.z, none);
  mark_surface(mesh);
  fill(hidden_cells());
  fill(enclosed_cells());
}

uint32_t Solid::neighbors(size_t cell) const {
  uint32_t set = 0;
  for (int i = 0; i < neighbor_count; ++i) set |= has(cell + steps[i]) ? 1U << i : 0;
  return set;
}

vec3 Solid::center(size_t cell) const {
  const auto index = static_cast<int>(cell);
  return ivec3(index % size.x, index / size.x % size.y, index / size.x / size.y) - margin;
}

void Solid::mark_surface(const Mesh& mesh) {
  std::vector<float> gaps;  // From each anchor to its cell's centre, squared.
  const auto mark = [&](vec3 point, const Anchor& anchor) {
    const ivec3 at = clamp(ivec3(point + 0.5F), ivec3(0), size - 2 * margin - 1);
    const float gap = length2(point - vec3(at));
    uint32_t& cell = cells[at.x + margin + size.x * (at.y + margin + size.y * (at.z + margin))];
    if (cell == none) {
      cell = static_cast<uint32_t>(anchors.size());
      anchors.push_back(anchor);
      gaps.push_back(gap);
    } else if (gap < gaps[cell]) {
      anchors[cell] = anchor;
      gaps[cell] = gap;
    }
  };
  const std::vector<Triangle>& triangles = mesh.primitives[0].triangles;
  for (uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
    Corners at = mesh.points.corners(triangles[triangle]);
    for (vec3& corner : at) corner = (corner - origin) / spacing;
    // Rows half a cell apart, along the shortest edge, so that a sliver takes few samples.
    const std::array edges{distance(at[1], at[2]), distance(at[2], at[0]), distance(at[0], at[1])};
    const auto apex = static_cast<int>(std::ranges::min_element(edges) - edges.begin());
    const int rows = static_cast<int>(2 * std::ranges::max(edges)) + 1;
    for (int row = 0; row <= rows; ++row) {
      const float down = static_cast<float>(row) / static_cast<float>(rows);
      const int columns = static_cast<int>(2 * down * edges[apex]) + 1;
      for (int column = 0; column < columns; ++column) {
        const float along = (static_cast<float>(column) + 0.5F) / static_cast<float>(columns);
        vec3 shares(1 - down);
        shares[(apex + 1) % 3] = down * along;
        shares[(apex + 2) % 3] = down * (1 - along);
        mark(point_at(at, shares), {triangle, shares});
      }
    }
  }
}

/// Those from which hardly any of 26 directions leads out. A flood would leak in at a collar.
std::vector<bool> Solid::hidden_cells() const {
  constexpr int least_ways_out = 3;
  std::vector<uint8_t> ways_out(cells.size());
  std::vector<uint8_t> sees_out(cells.size());
  for (int way = 0; way < 27; ++way) {
    // Along one axis at a time, since a diagonal could slip between two cells of a wall.
    const int in_row = way % 3 - 1;
    const int in_slice = in_row + size.x * (way / 3 % 3 - 1);
    const int step = in_slice + size.x * size.y * (way / 9 - 1);
    if (step == 0) continue;
    std::ranges::fill(sees_out, 1);
    const ivec3 inner = size - 2 * margin;
    for (int row = 0; row < inner.y * inner.z; ++row) {
      const int line = step < 0 ? row : inner.y * inner.z - 1 - row;
      const int first =
          margin + size.x * (margin + line % inner.y + size.y * (margin + line / inner.y));
      for (int x = 0; x < inner.x; ++x) {
        const int cell = first + (step < 0 ? x : inner.x - 1 - x);
        const bool is_blocked = has(cell) || has(cell + in_row) || has(cell + in_slice);
        sees_out[cell] = is_blocked ? 0 : sees_out[cell + step];
      }
    }
    std::ranges::transform(ways_out, sees_out, ways_out.begin(), std::plus<uint8_t>());
  }
  std::vector<bool> hidden(cells.size());
  for (size_t cell = 0; cell < cells.size(); ++cell) hidden[cell] = ways_out[cell] < least_ways_out;
  return hidden;
}

std::vector<bool> Solid::enclosed_cells() const {
  std::vector<bool> enclosed(cells.size(), true);
  spread(*this, {0}, [&](size_t, size_t cell) {
    if (has(cell) || !enclosed[cell]) return false;
    enclosed[cell] = false;
    return true;
  });
  return enclosed;
}

void Solid::fill(const std::vector<bool>& wanted) {
  spread(*this, filled_cells(*this), [&](size_t from, size_t cell) {
    if (has(cell) || !wanted[cell]) return false;
    cells[cell] = cells[from];
    return true;
  });
}

bool Solid::part_limbs(const Mesh& mesh, std::span<const SkinMatrices> poses) {
  const float most_drift = 0.08F * mesh.points.bounds().diagonal() / spacing;
  const std::vector<size_t> filled = filled_cells(*this);
  const auto places_in = [&](std::span<const vec3> positions) {
    std::vector<vec3> places(anchors.size());
    std::ranges::transform(anchors, places.begin(), [&](const Anchor& anchor) {
      const auto [a, b, c] = mesh.primitives[0].triangles[anchor.triangle];
      return point_at({positions[a], positions[b], positions[c]}, anchor.shares) / spacing;
    });
    return places;
  };
  const std::vector<vec3> bound =
      places_in(Moment{SkinMatrices(mesh.joints.size(), mat4(1))}.positions_of(mesh.points));
  std::vector<size_t> torn;
  for (const SkinMatrices& pose : poses) {
    const std::vector<vec3> posed = places_in(Moment{pose}.positions_of(mesh.points));
    for (const size_t cell : filled) {
      for (const int step : std::span(steps).first(neighbor_count / 2)) {
        const uint32_t a = cells[cell];
        const uint32_t b = cells[cell + step];
        if (b == none || a == b) continue;
        if (distance(posed[a], posed[b]) > distance(bound[a], bound[b]) + most_drift)
          torn.push_back(cell);
      }
    }
  }
  for (const size_t cell : torn) cells[cell] = none;
  fill(enclosed_cells());
  return !torn.empty();
}

/// In steps from the outside; 0 where it is empty.
std::vector<int> Solid::depths() const {
  std::vector<int> depths(cells.size());
  std::vector<size_t> skin = filled_cells(*this);
  std::erase_if(skin, [&](size_t cell) { return neighbors(cell) == all_neighbors; });
  for (const size_t cell : skin) depths[cell] = 1;
  spread(*this, std::move(skin), [&](size_t from, size_t cell) {
    if (!has(cell) || depths[cell] != 0) return false;
    depths[cell] = depths[from] + 1;
    return true;
  });
  return depths;
}

// Each piece grows anew from its deepest cell, deepest first, and only by cells that leave it a
// ball: those whose filled neighbours hang together, and whose empty ones do.
void Solid::cut_handles() {
  const std::bitset<all_neighbors + 1> connected = connected_sets();
  const std::vector<int> depth = depths();
  std::vector<size_t> seeds = filled_cells(*this);
  std::ranges::stable_sort(seeds, std::greater(), [&](size_t cell) { return depth[cell]; });
  const std::vector<uint32_t> whole = std::exchange(cells, std::vector(cells.size(), none));
  std::vector<bool> is_seeded(cells.size());
  std::vector<bool> is_waiting(cells.size());
  std::priority_queue<std::tuple<int, int, size_t>> waiting;
  int turn = 0;
  const auto add = [&](size_t cell) {
    cells[cell] = whole[cell];
    for (const int step : steps) {
      const size_t next = cell + step;
      if (whole[next] == none || has(next) || is_waiting[next]) continue;
      is_waiting[next] = true;
      waiting.emplace(depth[next], --turn, next);
    }
  };
  for (const size_t seed : seeds) {
    if (is_seeded[seed]) continue;
    spread(*this, {seed}, [&](size_t, size_t cell) {
      if (whole[cell] == none || is_seeded[cell]) return false;
      is_seeded[cell] = true;
      return true;
    });
    for (add(seed); !waiting.empty();) {
      const size_t cell = std::get<size_t>(waiting.top());
      waiting.pop();
      is_waiting[cell] = false;
      const uint32_t set = neighbors(cell);
      if (connected[set] && connected[set ^ all_neighbors]) add(cell);
    }
  }
}

}  // namespace kiln::mesh
