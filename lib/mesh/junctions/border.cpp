#include "kiln/mesh/junctions/border.hpp"

#include <glm/matrix.hpp>

#include "kiln/mesh/cracks.hpp"
#include "kiln/scene/assemble.hpp"
#include "kiln/scene/node_names.hpp"

namespace kiln::mesh {
namespace {

NamedVertex named_vertex(const Scene& model, const Mesh& mesh, PointView row) {
  const PointFormat& format = mesh.points.format();
  NamedVertex vertex{load(row, 0), load(row, format.normal())};
  for (int i = 0; i < format.influences && row[format.weight(i)] > 0; ++i) {
    const Joint& joint = mesh.joints[static_cast<size_t>(row[format.joint(i)])];
    vertex.weights.emplace_back(model.nodes[joint.node].name, row[format.weight(i)]);
  }
  // Joints are numbered differently in every file, so a tie goes by name.
  std::ranges::sort(vertex.weights, [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  for (int target = 0; target < format.targets; ++target) {
    const vec3 offset = load(row, PointFormat::offset(target));
    if (offset != vec3(0)) vertex.offsets[mesh.targets[target].name] = offset;
  }
  return vertex;
}

void locate(const Scene& model, uint32_t node, const std::vector<bool>& moving, Border& border) {
  for (; node != none && !moving[node]; node = model.nodes[node].parent) {
    border.placement = model.nodes[node].transform.matrix() * border.placement;
  }
  border.anchor = node;
  border.space = node == none ? "scene" : "node " + model.nodes[node].name;
}

void collect_edges(const Scene& model, const Mesh& mesh, Border& border) {
  border.welds = hairline_cracks(mesh);
  const std::vector<uint32_t> firsts = welded_vertices(mesh.points, border.welds);
  border.edges = border_edges(mesh, firsts);
  if (border.edges.empty()) return;
  std::vector<uint32_t> places(mesh.points.size(), none);
  Points rows(mesh.points.format());
  for (Edge& edge : border.edges) {
    for (uint32_t* end : {&edge.from, &edge.to}) {
      if (places[*end] == none) {
        places[*end] = rows.append(mesh.points[*end]);
        border.points.push_back(*end);
      }
      *end = places[*end];
    }
    if (determinant(border.placement) < 0) std::swap(edge.from, edge.to);
  }
  if (border.placement != mat4(1)) transform(rows, border.placement);
  for (size_t i = 0; i < rows.size(); ++i) {
    border.vertices.push_back(named_vertex(model, mesh, rows[i]));
  }
  const size_t normal = rows.format().normal();
  for (size_t point = 0; point < firsts.size(); ++point) {
    const uint32_t first = firsts[point];
    if (places[first] != none &&
        load(mesh.points[point], normal) != load(mesh.points[first], normal)) {
      border.vertices[places[first]].normal = vec3(0);
    }
  }
}

}  // namespace

std::vector<Border> survey_borders(const Scene& model, float tolerance) {
  const std::vector<bool> moving = moving_nodes(model);
  const std::vector<std::vector<uint32_t>> showing = model.nodes_by_mesh();
  const std::vector<std::string> parts = quoted_parts(model);
  std::vector<Border> borders(model.meshes.size());
  // Rounding grows with the coordinates, so the size is taken with the origin in it.
  std::map<std::string, Box> boxes;
  for (uint32_t i = 0; i < borders.size(); ++i) {
    const Mesh& mesh = model.meshes[i];
    const std::vector<uint32_t>& nodes = showing[i];
    Border& border = borders[i] = {.part = parts[i], .space = "bind"};
    if (nodes.size() != 1 || !model.nodes[nodes.front()].instances.empty()) continue;
    border.node = nodes.front();
    if (mesh.joints.empty()) locate(model, nodes.front(), moving, border);
    if (determinant(border.placement) == 0) continue;
    for (const Target& target : mesh.targets) border.targets.insert(target.name);
    collect_edges(model, mesh, border);
    const Box own = mesh.points.bounds();
    Box& box = boxes[border.space];
    box.add(vec3(0));
    for (const vec3 corner : {own.low, own.high}) box.add(border.placement * vec4(corner, 1));
  }
  for (Border& border : borders) {
    border.tolerance = tolerance > 0 ? tolerance : 1e-5F * boxes[border.space].diagonal();
  }
  return borders;
}

std::vector<std::vector<uint32_t>> trace_runs(std::span<const Edge> edges,
                                              const std::vector<bool>& pinned) {
  std::vector<std::set<uint32_t>> links(pinned.size());
  for (const auto [from, to] : edges) {
    links[from].insert(to);
    links[to].insert(from);
  }
  std::vector<bool> is_end(pinned);
  for (size_t i = 0; i < links.size(); ++i) is_end[i] = pinned[i] || links[i].size() != 2;
  std::vector<std::vector<uint32_t>> runs;
  for (const bool from_ends : {true, false}) {
    for (uint32_t start = 0; start < links.size(); ++start) {
      while (is_end[start] == from_ends && !links[start].empty()) {
        std::vector<uint32_t>& run = runs.emplace_back(1, start);
        do {
          const uint32_t next = links[run.back()].extract(links[run.back()].begin()).value();
          links[next].erase(run.back());
          run.push_back(next);
        } while (run.back() != start && !is_end[run.back()]);
      }
    }
  }
  return runs;
}

}  // namespace kiln::mesh
