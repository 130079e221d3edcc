#include "kiln/mesh/cracks.hpp"

#include <cmath>

namespace kiln::mesh {
namespace {

/// A hair is no more than these shares of the mesh's size, and of the shortest edge nearby. The
/// latter keeps a thin wire from being taken for a crack.
constexpr float share_of_size = 1e-5F;
constexpr float share_of_edge = 0.01F;

/// Closed lips touch too, but part when they move.
bool deform_alike(PointView a, PointView b, const PointFormat& format, float hair) {
  constexpr float weight_noise = 1e-4F;
  for (size_t at = PointFormat::offset(0); at < format.vertex_size(); ++at) {
    if (std::abs(a[at] - b[at]) > (at < format.joint(0) ? hair : weight_noise)) return false;
  }
  return true;
}

/// How far each vertex may move.
std::vector<float> hair_widths(const Mesh& mesh, std::span<const uint32_t> firsts, float widest) {
  std::vector<float> widths(firsts.size(), widest);
  for (const Triangle& triangle : mesh.triangles()) {
    const auto [a, b, c] = mesh.points.corners(triangle);
    const float width = share_of_edge * std::min({distance(a, b), distance(b, c), distance(c, a)});
    for (const uint32_t point : triangle) {
      widths[firsts[point]] = std::min(widths[firsts[point]], width);
    }
  }
  return widths;
}

}  // namespace

std::vector<Edge> hairline_cracks(const Mesh& mesh, std::span<const uint32_t> fixed) {
  const Points& points = mesh.points;
  const std::vector<uint32_t> firsts = welded_vertices(points, {});
  std::vector<bool> is_loose(points.size());
  for (const auto [from, to] : border_edges(mesh, firsts)) is_loose[from] = is_loose[to] = true;
  for (const uint32_t point : fixed) is_loose[firsts[point]] = false;
  std::vector<uint32_t> loose;
  std::vector<vec3> positions;
  for (uint32_t vertex = 0; vertex < is_loose.size(); ++vertex) {
    if (is_loose[vertex]) positions.push_back(points.position(loose.emplace_back(vertex)));
  }
  if (loose.empty()) return {};

  const float widest = share_of_size * points.bounds().diagonal();
  const std::vector<float> widths = hair_widths(mesh, firsts, widest);
  const auto may_move = [&](uint32_t from, uint32_t to) {
    return distance(points.position(from), points.position(to)) < widths[from] &&
           deform_alike(points[from], points[to], points.format(), widths[from]);
  };
  Forest groups(points.size());
  for_each_near_pair(positions, widest, [&](uint32_t i, uint32_t j) {
    if (may_move(loose[i], loose[j])) groups.attach(loose[i], loose[j]);
  });
  std::vector<Edge> welds;
  for (const uint32_t vertex : loose) {
    const uint32_t root = groups.root(vertex);
    if (root != vertex && may_move(vertex, root)) welds.push_back({vertex, root});
  }
  return welds;
}

std::vector<uint32_t> welded_vertices(const Points& points, std::span<const Edge> welds) {
  std::vector<uint32_t> vertices = first_equal(points, points.format().vertex_size());
  Forest welded(vertices.size());
  for (const auto [from, to] : welds) welded.attach(from, to);
  for (uint32_t& vertex : vertices) vertex = welded.root(vertex);
  return vertices;
}

}  // namespace kiln::mesh
