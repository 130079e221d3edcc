#include "kiln/mesh/junctions/misfit.hpp"

#include <cmath>

namespace kiln::mesh {
namespace {

Edge undirected(uint32_t a, uint32_t b) { return {std::min(a, b), std::max(a, b)}; }

/// Each edge as a triangle without area.
TriangleTree tree_of(std::span<const NamedVertex> vertices, std::span<const Edge> edges) {
  Points points({}, vertices.size());
  for (size_t i = 0; i < vertices.size(); ++i) store(points[i], 0, vertices[i].position);
  std::vector<Triangle> triangles;
  for (const auto [from, to] : edges) triangles.push_back({from, to, to});
  return {points, std::move(triangles)};
}

float distance_to_vertices(vec3 point, std::span<const NamedVertex> vertices) {
  float least = std::numeric_limits<float>::infinity();
  for (const NamedVertex& vertex : vertices)
    least = std::min(least, distance(point, vertex.position));
  return least;
}

}  // namespace

MisfitGauge::MisfitGauge(const Border& border, std::span<const Fit> fits)
    : border_(border), edges_(tree_of(border.vertices, border.edges)) {
  for (const Fit& fit : fits) {
    for (uint32_t i = 0; i < fit.junction->edge_count(); ++i) {
      const Edge edge = fit.junction->edge(i);
      fitted_.insert(undirected(fit.vertices[edge.from], fit.vertices[edge.to]));
    }
  }
}

/// As a cuff is over a wrist: clear of the loop all the way round, and with other edges. A border
/// that has an edge for each of the loop's is a copy of it that has gone astray.
bool MisfitGauge::is_layer(const Junction& line, float size) const {
  constexpr float least_clearance = 0.005F;
  if (!line.closed) return false;
  vec3 center(0);
  for (const NamedVertex& vertex : line.vertices)
    center += vertex.position / static_cast<float>(line.vertices.size());
  size_t outside = 0;
  size_t inside = 0;
  std::vector<Edge> counterparts;
  for (uint32_t i = 0; i < line.edge_count(); ++i) {
    const vec3 from = line.vertices[i].position;
    const TriangleTree::Hit hit = edges_.nearest(from);
    const Edge edge = border_.edges[hit.triangle];
    const vec3 foot = mix(border_.vertices[edge.to].position, border_.vertices[edge.from].position,
                          hit.foot.shares[0]);
    const float clearance = dot(foot - from, unit_or(from - center, vec3(0))) / size;
    outside += clearance > least_clearance ? 1 : 0;
    inside += clearance < -least_clearance ? 1 : 0;
    const vec3 middle = (from + line.vertices[line.edge(i).to].position) * 0.5F;
    counterparts.push_back(border_.edges[edges_.nearest(middle).triangle]);
  }
  bool is_copy = true;
  for (uint32_t i = 0; i < line.edge_count(); ++i) {
    const Edge own = counterparts[i];
    const Edge next = counterparts[line.edge(i).to];
    is_copy = is_copy && (own.to == next.from || own.from == next.to);
  }
  return !is_copy && std::max(outside, inside) == line.vertices.size();
}

std::optional<Misfit> MisfitGauge::measure(const Junction& line) const {
  Misfit misfit;
  Box box;
  double gaps = 0;
  double agreement = 0;
  bool meets_loose_edge = false;
  for (uint32_t i = 0; i < line.edge_count(); ++i) {
    const vec3 from = line.vertices[line.edge(i).from].position;
    const vec3 to = line.vertices[line.edge(i).to].position;
    const TriangleTree::Hit hit = edges_.nearest((from + to) * 0.5F);
    const Edge edge = border_.edges[hit.triangle];
    const vec3 own_from = border_.vertices[edge.from].position;
    const vec3 own_to = border_.vertices[edge.to].position;
    box.add(from);
    box.add(to);
    gaps += std::sqrt(hit.foot.distance2);
    agreement += dot(to - from, own_to - own_from);
    if (fitted_.contains(undirected(edge.from, edge.to))) continue;
    meets_loose_edge = true;
    misfit.distance = std::max({misfit.distance, distance_to_vertices(own_from, line.vertices),
                                distance_to_vertices(own_to, line.vertices),
                                std::min(distance(from, own_from), distance(from, own_to))});
  }
  misfit.is_near = gaps <= near_share * box.diagonal() * static_cast<double>(line.edge_count()) &&
                   !is_layer(line, box.diagonal());
  misfit.opposes = agreement < 0;
  return meets_loose_edge ? std::optional(misfit) : std::nullopt;
}

std::vector<Junction> loops_of(const Border& border) {
  const std::set<Edge> edges(border.edges.begin(), border.edges.end());
  std::vector<Junction> loops;
  for (std::vector<uint32_t>& run :
       trace_runs(border.edges, std::vector<bool>(border.vertices.size()))) {
    if (run.front() != run.back()) continue;
    if (!edges.contains({run[0], run[1]})) std::ranges::reverse(run);
    Junction& loop = loops.emplace_back(Junction{border.space, true});
    for (size_t i = 1; i < run.size(); ++i)
      loop.vertices.push_back({border.vertices[run[i]].position});
  }
  return loops;
}

}  // namespace kiln::mesh
