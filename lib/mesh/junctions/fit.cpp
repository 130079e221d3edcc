#include "kiln/mesh/junctions/fit.hpp"

namespace kiln::mesh {
namespace {

/// Follows the junction along the border from `start`, for as far as that goes.
std::vector<uint32_t> follow(const Border& border, const std::multimap<uint32_t, uint32_t>& links,
                             const Junction& junction, uint32_t start) {
  std::vector<uint32_t> path{start};
  for (uint32_t edge = 0; edge < junction.edge_count() && path.size() > edge; ++edge) {
    const vec3 wanted = junction.vertices[junction.edge(edge).to].position;
    float least = std::max(junction.tolerance, border.tolerance);
    for (auto [link, end] = links.equal_range(path[edge]); link != end; ++link) {
      const float gap = distance(border.vertices[link->second].position, wanted);
      if (gap > least || (edge > 0 && link->second == path[edge - 1])) continue;
      least = gap;
      path.resize(edge + 1);
      path.push_back(link->second);
    }
  }
  return path;
}

}  // namespace

std::vector<Fit> fit_junctions(const Border& border, std::span<const Junction> junctions) {
  std::vector<Fit> fits;
  if (junctions.empty()) return fits;
  std::multimap<uint32_t, uint32_t> links;
  for (const auto [from, to] : border.edges) links.insert({{from, to}, {to, from}});
  for (const Junction& junction : junctions) {
    const float tolerance = std::max(junction.tolerance, border.tolerance);
    for (uint32_t start = 0; start < border.vertices.size() && junction.space == border.space;
         ++start) {
      if (distance(border.vertices[start].position, junction.vertices[0].position) > tolerance)
        continue;
      std::vector<uint32_t> path = follow(border, links, junction, start);
      if (path.size() <= junction.edge_count() || (path.back() == start) != junction.closed)
        continue;
      path.resize(junction.vertices.size());
      if (std::set(path.begin(), path.end()).size() < path.size()) continue;
      fits.push_back({&junction, std::move(path)});
      break;
    }
  }
  return fits;
}

}  // namespace kiln::mesh
