#include "kiln/scene/mend.hpp"

#include <cmath>
#include <utility>

namespace kiln::scene {
namespace {

/// The corners of a list of triangles, by the index that they hold. Corner c is of triangle c / 3.
class CornerTable {
 public:
  CornerTable(std::vector<Triangle> triangles, const std::vector<uint32_t>& names)
      : triangles_(std::move(triangles)),
        starts_(names.size() + 2),
        corners_(3 * triangles_.size()) {
    for (Triangle& triangle : triangles_) {
      for (uint32_t& index : triangle) ++starts_[(index = names[index]) + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (uint32_t corner = 0; corner < corners_.size(); ++corner) {
      corners_[starts_[index(corner) + 1]++] = corner;
    }
  }

  const std::vector<Triangle>& triangles() const { return triangles_; }
  std::span<const uint32_t> at(uint32_t index) const {
    return std::span(corners_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }
  /// What the corner holds, or the one `ahead` places on.
  uint32_t index(uint32_t corner, uint32_t ahead = 0) const {
    return triangles_[corner / 3][(corner + ahead) % 3];
  }

  /// How many triangles have the edge, counting up to three. Those with the same corners, such as
  /// the front and the back of a leaf, count once.
  size_t sharing(uint32_t a, uint32_t b) const {
    if (at(a).size() > at(b).size()) std::swap(a, b);
    std::array<uint32_t, 3> apexes{none, none, none};
    size_t count = 0;
    for (const uint32_t corner : at(a)) {
      if (index(corner, 1) != b && index(corner, 2) != b) continue;
      const uint32_t apex = index(corner, index(corner, 1) == b ? 2 : 1);
      if (std::ranges::count(apexes, apex) == 0) apexes[count++] = apex;
      if (count == apexes.size()) break;
    }
    return count;
  }

  /// Whether an earlier triangle, from `first` on, has the same corners in the same turn.
  bool repeats(uint32_t triangle, uint32_t first) const {
    uint32_t own = 3 * triangle;
    for (const uint32_t corner : {own + 1, own + 2}) {
      if (at(index(corner)).size() < at(index(own)).size()) own = corner;
    }
    return std::ranges::any_of(at(index(own)), [&](uint32_t other) {
      return other < own && other >= 3 * first && index(other, 1) == index(own, 1) &&
             index(other, 2) == index(own, 2);
    });
  }

 private:
  std::vector<Triangle> triangles_;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> corners_;
};

CornerTable by_vertex(const Mesh& mesh) {
  return {mesh.triangles(), first_equal(mesh.points, mesh.points.format().vertex_size())};
}

dvec3 exact_area_normal(const Corners& corners) {
  return area_normal<dvec3>({corners[0], corners[1], corners[2]});
}

/// A triangle without area still counts if it stitches three others together, or if its corners
/// part when the mesh deforms.
bool is_degenerate(const Mesh& mesh, const CornerTable& table, const Triangle& vertices) {
  const auto [a, b, c] = vertices;
  if (a == b || b == c || c == a) return true;
  const Corners at = mesh.points.corners(vertices);
  if (exact_area_normal(at) != dvec3(0)) return false;
  if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0]) return false;
  return table.sharing(a, b) != 2 || table.sharing(b, c) != 2 || table.sharing(c, a) != 2;
}

void drop_idle_triangles(Mesh& mesh, const CornerTable& table, Repairs& repairs) {
  uint32_t index = 0;
  for (Primitive& primitive : mesh.primitives) {
    // The same triangle in another material is a layer, such as a decal, and no mistake.
    const uint32_t first = index;
    std::vector<Triangle> kept;
    kept.reserve(primitive.triangles.size());
    for (const Triangle& triangle : primitive.triangles) {
      if (is_degenerate(mesh, table, table.triangles()[index])) {
        ++repairs.degenerate_triangles;
      } else if (table.repeats(index, first)) {
        ++repairs.duplicate_triangles;
      } else {
        kept.push_back(triangle);
      }
      ++index;
    }
    primitive.triangles = std::move(kept);
  }
}

size_t count_non_manifold_edges(const CornerTable& table, size_t vertices) {
  size_t count = 0;
  // For each neighbour of the vertex at hand: that vertex, and how often they have met.
  std::vector<std::pair<uint32_t, uint32_t>> meetings(vertices, {none, 0});
  for (uint32_t vertex = 0; vertex < vertices; ++vertex) {
    for (const uint32_t corner : table.at(vertex)) {
      for (const uint32_t other : {table.index(corner, 1), table.index(corner, 2)}) {
        if (other < vertex) continue;
        auto& [with, times] = meetings[other];
        times = std::exchange(with, vertex) == vertex ? times + 1 : 1;
        if (times == 3 && table.sharing(vertex, other) > 2) ++count;
      }
    }
  }
  return count;
}

/// For each corner, the area-weighted normal of the faces at its position that lie within 60
/// degrees of its own.
std::vector<vec3> corner_normals(const Mesh& mesh) {
  constexpr double crease = 0.5;
  constexpr double half_crease = 0.866;
  const CornerTable table(mesh.triangles(), first_equal(mesh.points, 3));
  std::vector<dvec3> weighted;
  std::vector<dvec3> units;
  for (const Triangle& triangle : table.triangles()) {
    weighted.push_back(exact_area_normal(mesh.points.corners(triangle)));
    units.push_back(unit_or(weighted.back(), dvec3(0)));
  }
  std::vector<vec3> normals(3 * units.size());
  for (uint32_t position = 0; position < mesh.points.size(); ++position) {
    const std::span<const uint32_t> around = table.at(position);
    // Round a hub, such as the tip of a fine cone, a sample keeps the cost linear.
    const size_t stride = around.size() / 512 + 1;
    const auto mean_near = [&](dvec3 direction, double least_cosine) {
      dvec3 sum(0);
      for (size_t i = 0; i < around.size(); i += stride) {
        const uint32_t face = around[i] / 3;
        if (dot(units[face], direction) >= least_cosine) sum += weighted[face];
      }
      return unit_or(sum, unit_or(direction, dvec3(0, 1, 0)));
    };
    const dvec3 mean = mean_near(dvec3(0), 0);
    const bool is_smooth = std::ranges::all_of(
        around, [&](uint32_t corner) { return dot(units[corner / 3], mean) >= half_crease; });
    for (const uint32_t corner : around) {
      normals[corner] = vec3(is_smooth ? mean : mean_near(units[corner / 3], crease)) + 0.0F;
    }
  }
  return normals;
}

size_t make_missing_normals(Mesh& mesh) {
  Points& points = mesh.points;
  const size_t at = points.format().normal();
  std::vector<bool> missing(points.size());
  for (size_t i = 0; i < missing.size(); ++i) missing[i] = load(points[i], at) == vec3(0);
  const size_t count = std::count(missing.begin(), missing.end(), true);
  if (count == 0) return 0;
  const std::vector<vec3> normals = corner_normals(mesh);
  auto normal = normals.begin();
  std::vector<float> copy;
  for (Primitive& primitive : mesh.primitives) {
    for (Triangle& triangle : primitive.triangles) {
      for (uint32_t& point : triangle) {
        const vec3 wanted = *normal++;
        if (!missing[point]) continue;
        if (const vec3 given = load(points[point], at); given != vec3(0) && given != wanted) {
          copy.assign(points[point].begin(), points[point].end());
          point = points.append(copy);
        }
        store(points[point], at, wanted);
      }
    }
  }
  return count;
}

void weld(Mesh& mesh) {
  const std::vector<uint32_t> firsts = first_equal(mesh.points, mesh.points.format().size());
  for (Primitive& primitive : mesh.primitives) {
    for (Triangle& triangle : primitive.triangles) {
      for (uint32_t& point : triangle) point = firsts[point];
    }
  }
  compact(mesh);
}

}  // namespace

void mend(Mesh& mesh, Repairs& repairs) {
  // -0 and 0 are one value, and welding goes by bits.
  for (float& value : mesh.points.values()) value += 0.0F;
  weld(mesh);
  CornerTable table = by_vertex(mesh);
  drop_idle_triangles(mesh, table, repairs);
  const size_t missing_normals = make_missing_normals(mesh);
  repairs.missing_normals += missing_normals;
  if (missing_normals > 0 || mesh.triangle_count() < table.triangles().size()) {
    weld(mesh);
    table = by_vertex(mesh);
  }
  repairs.non_manifold_edges += count_non_manifold_edges(table, mesh.points.size());
}

std::vector<Edge> border_edges(const Mesh& mesh) {
  return border_edges(mesh, first_equal(mesh.points, mesh.points.format().vertex_size()));
}

std::vector<Edge> border_edges(const Mesh& mesh, const std::vector<uint32_t>& vertices) {
  const CornerTable table(mesh.triangles(), vertices);
  // Most edges come back in a triangle with another apex, which one look round each vertex shows.
  std::vector<uint8_t> comes_back(3 * table.triangles().size());
  std::vector<Edge> onward(vertices.size(),
                           {none, none});  // From each neighbour, through a vertex.
  for (uint32_t vertex = 0; vertex < vertices.size(); ++vertex) {
    for (const uint32_t corner : table.at(vertex))
      onward[table.index(corner, 2)] = {vertex, table.index(corner, 1)};
    for (const uint32_t corner : table.at(vertex)) {
      const Edge next = onward[table.index(corner, 1)];
      comes_back[corner] = next.from == vertex && next.to != table.index(corner, 2) ? 1 : 0;
    }
  }
  std::vector<Edge> edges;
  for (uint32_t corner = 0; corner < comes_back.size(); ++corner) {
    if (comes_back[corner] != 0) continue;
    const Edge edge{table.index(corner), table.index(corner, 1)};
    if (table.sharing(edge.from, edge.to) == 1) edges.push_back(edge);
  }
  return edges;
}

}  // namespace kiln::scene
