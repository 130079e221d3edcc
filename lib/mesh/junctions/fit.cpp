#include "kiln/mesh/junctions/fit.hpp"

#include <cmath>

#include "kiln/mesh/assemble.hpp"
#include "kiln/mesh/cracks.hpp"

namespace kiln::mesh {
namespace {

Edge undirected(uint32_t a, uint32_t b) { return {std::min(a, b), std::max(a, b)}; }

/// Each edge as a triangle without area.
TriangleTree tree_of(std::span<const NamedVertex> vertices, std::span<const Edge> edges) {
  Points points({}, vertices.size());
  for (size_t i = 0; i < vertices.size(); ++i) store(points[i], 0, vertices[i].position);
  std::vector<Triangle> triangles;
  for (const auto [from, to] : edges) triangles.push_back({from, to, to});
  return {points, triangles};
}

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

float distance_to_vertices(vec3 point, std::span<const NamedVertex> vertices) {
  float least = std::numeric_limits<float>::infinity();
  for (const NamedVertex& vertex : vertices)
    least = std::min(least, distance(point, vertex.position));
  return least;
}

/// Many files bind a mesh only to the bones that move it. One that only the other side has is then
/// taken from there.
size_t joint_named(const Model& model, Mesh& mesh, const std::string& bone) {
  const auto find_in = [&](const Mesh& owner) {
    return std::ranges::find(owner.joints, bone,
                             [&](const Joint& joint) { return model.nodes[joint.node].name; });
  };
  if (const auto own = find_in(mesh); own != mesh.joints.end()) return own - mesh.joints.begin();
  for (const Mesh& other : model.meshes) {
    const auto joint = find_in(other);
    if (joint == other.joints.end()) continue;
    mesh.joints.push_back(*joint);
    return mesh.joints.size() - 1;
  }
  fail(ErrorKind::invalid,
       "part '{}' is not bound to the bone '{}', which its junction follows; give both sides the "
       "same weights there",
       mesh.name, bone);
}

void store_weights(const Model& model, Mesh& mesh, const NamedVertex& vertex, PointRow row) {
  const PointFormat& format = mesh.points.format();
  std::ranges::fill(row.subspan(format.joint(0), 2 * format.influences), 0.0F);
  int influence = 0;
  for (const auto& [bone, weight] : vertex.weights) {
    row[format.joint(influence)] = static_cast<float>(joint_named(model, mesh, bone));
    row[format.weight(influence++)] = weight;
  }
}

void store_offsets(const Mesh& mesh, const NamedVertex& vertex, PointRow row) {
  std::ranges::fill(row.subspan(PointFormat::offset(0), 3 * mesh.targets.size()), 0.0F);
  for (const auto& [name, offset] : vertex.offsets) {
    const auto target = std::ranges::find(mesh.targets, name, &Target::name);
    if (target == mesh.targets.end()) {
      fail(ErrorKind::invalid, "part '{}' lacks the morph target '{}', which moves its junction",
           mesh.name, name);
    }
    store(row, PointFormat::offset(static_cast<int>(target - mesh.targets.begin())), offset);
  }
}

void note_changes(const NamedVertex& own, const NamedVertex& wanted, float tolerance,
                  std::set<std::string>& changes) {
  constexpr float noticeable = 0.02F;
  std::map<std::string_view, float> gaps(own.weights.begin(), own.weights.end());
  for (const auto& [bone, weight] : wanted.weights) gaps[bone] -= weight;
  if (std::ranges::any_of(gaps,
                          [](const auto& gap) { return std::abs(gap.second) > noticeable; })) {
    changes.insert("skin weights");
  }
  std::map<std::string, vec3> offsets = own.offsets;
  for (const auto& [target, offset] : wanted.offsets)
    offsets.try_emplace(target, 0).first->second -= offset;
  for (const auto& [target, gap] : offsets) {
    if (length(gap) > tolerance) changes.insert(fmt::format("morph target '{}'", target));
  }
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

MisfitGauge::MisfitGauge(const Border& border, std::span<const Fit> fits)
    : border_(border), edges_(tree_of(border.vertices, border.edges)) {
  for (const Fit& fit : fits) {
    for (uint32_t i = 0; i < fit.junction->edge_count(); ++i) {
      const Edge edge = fit.junction->edge(i);
      fitted_.insert(undirected(fit.vertices[edge.from], fit.vertices[edge.to]));
    }
  }
}

std::optional<Misfit> MisfitGauge::measure(const Junction& line) const {
  constexpr double near_share = 0.05;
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
  misfit.is_near = gaps <= near_share * box.diagonal() * static_cast<double>(line.edge_count());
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

std::vector<Seal> snap(Model& model, uint32_t mesh, const Border& border, std::span<const Fit> fits,
                       Warnings& warnings) {
  if (fits.empty()) return {};
  Mesh& part = model.meshes[mesh];
  const std::vector<uint32_t> firsts = welded_vertices(part.points, border.welds);
  if (border.placement != mat4(1)) {
    transform(part, border.placement);
    rehang_mesh(model, model.nodes_showing(mesh).front(), border.anchor);
  }
  std::vector<Seal> seals;
  std::vector<const NamedVertex*> wanted(part.points.size());
  std::set<std::string> changes;
  PointFormat format = part.points.format();
  for (const Fit& fit : fits) {
    Seal& seal = seals.emplace_back(Seal{fit.junction});
    for (size_t i = 0; i < fit.vertices.size(); ++i) {
      const NamedVertex& vertex = fit.junction->vertices[i];
      wanted[seal.points.emplace_back(border.points[fit.vertices[i]])] = &vertex;
      format.influences = std::max(format.influences, static_cast<int>(vertex.weights.size()));
      note_changes(border.vertices[fit.vertices[i]], vertex, border.tolerance, changes);
    }
  }
  part.points = reformatted(part.points, format);
  for (size_t point = 0; point < firsts.size(); ++point) {
    const NamedVertex* vertex = wanted[firsts[point]];
    if (vertex == nullptr) continue;
    const PointRow row = part.points[point];
    store(row, 0, vertex->position);
    if (vertex->normal != vec3(0)) store(row, format.normal(), vertex->normal);
    store_weights(model, part, *vertex, row);
    store_offsets(part, *vertex, row);
  }
  for (const std::string& what : changes) {
    warnings.push_back(fmt::format(
        "part '{}' differs from its junction in {}, and takes the junction's values there",
        part.name, what));
  }
  return seals;
}

}  // namespace kiln::mesh
