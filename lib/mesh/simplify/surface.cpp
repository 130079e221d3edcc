#include "kiln/mesh/simplify/surface.hpp"

#include <meshoptimizer.h>

#include <bit>
#include <iterator>
#include <utility>

#include "kiln/mesh/bands.hpp"
#include "kiln/mesh/cracks.hpp"
#include "kiln/mesh/simplify/contrast.hpp"
#include "kiln/mesh/triangulation.hpp"

namespace kiln::mesh {
namespace {

std::vector<uint32_t> spatial_order(const Points& points, float scale) {
  std::vector<vec3> positions(points.size());
  for (size_t point = 0; point < points.size(); ++point)
    positions[point] = points.position(point) * scale;
  std::vector<uint32_t> places(points.size());
  meshopt_spatialSortRemap(places.data(), reinterpret_cast<const float*>(positions.data()),
                           positions.size(), sizeof(vec3));
  std::vector<uint32_t> order(places.size());
  for (uint32_t point = 0; point < places.size(); ++point) order[places[point]] = point;
  return order;
}

}  // namespace

Surface::Surface(const Mesh& mesh, std::span<const Edge> welds, std::vector<const Paint*> paints)
    : points_(mesh.points),
      paints_(std::move(paints)),
      scale_(unit_scale(mesh.points.bounds().diagonal())),
      point_heirs_(mesh.points.size()) {
  number_vertices(welds);
  place_faces(mesh);
  for (uint32_t index = 0; index < faces_.size(); ++index) {
    const Face& face = faces_[index];
    source_area_ += face.area;
    for (const uint32_t vertex : face.vertices) {
      vertices_[vertex].faces.add(index);
      vertices_[vertex].source_normal += face.normal * (face.area / 3);
      vertices_[vertex].source_area += face.area / 3;
    }
  }
  live_faces_ = faces_.size();
  layers_.assign(vertices_.size(), 1);
  // Each edge is left to its lower end, so no two threads write the same.
  parallel_indices(vertices_.size(), [&](uint32_t vertex) { classify_edges(vertex, vertex); });
  level_faces_.resize(faces_.size());
  std::iota(level_faces_.begin(), level_faces_.end(), 0);
  level_corners_.resize(faces_.size());
  begin_level();
  for (const Edge weld : welds) changed_[point_vertices_[weld.to]] = 1;
}

/// In Morton order, since a scan's own may put neighbours anywhere in memory.
void Surface::number_vertices(std::span<const Edge> welds) {
  const std::vector<uint32_t> homes = welded_vertices(points_, welds);
  vertices_.reserve(homes.size());
  point_vertices_.assign(homes.size(), none);
  for (const uint32_t point : spatial_order(points_, scale_)) {
    const uint32_t home = homes[point];
    if (point_vertices_[home] == none) {
      point_vertices_[home] = static_cast<uint32_t>(vertices_.size());
      vertices_.push_back({.position = points_.position(home) * scale_});
      homes_.push_back(home);
    }
    point_vertices_[point] = point_vertices_[home];
  }
  vertex_heirs_.reset(vertices_.size());
}

/// In the order of their first vertices.
void Surface::place_faces(const Mesh& mesh) {
  const auto for_each_face = [&](const auto& visit) {
    for (uint32_t primitive = 0; primitive < mesh.primitives.size(); ++primitive) {
      for (const Triangle& points : mesh.primitives[primitive].triangles) {
        const uint32_t a = point_vertices_[points[0]];
        const uint32_t b = point_vertices_[points[1]];
        const uint32_t c = point_vertices_[points[2]];
        if (a != b && b != c && c != a)
          visit(Face{.vertices = {a, b, c}, .points = points, .primitive = primitive});
      }
    }
  };
  std::vector<uint32_t> starts(vertices_.size() + 1);
  for_each_face([&](const Face& face) { ++starts[face.vertices[0] + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  faces_.resize(starts.back());
  for_each_face([&](const Face& face) { faces_[starts[face.vertices[0]]++] = face; });
  parallel_indices(faces_.size(), [&](uint32_t index) { measure(faces_[index]); });
}

void Surface::read_point(uint32_t point, PointRow row) const {
  std::ranges::copy(points_[point], row.begin());
  std::ranges::copy(vertex_row(heir_of_vertex(point_vertices_[point])), row.begin());
}

bool Surface::is_on_border(uint32_t vertex) const {
  return std::ranges::any_of(vertices_[vertex].faces, [&](uint32_t index) {
    const Face& face = faces_[index];
    const int corner = face.corner_of(vertex);
    return face.edges[corner] == EdgeKind::border ||
           face.edges[(corner + 2) % 3] == EdgeKind::border;
  });
}

void Surface::list_neighbors(uint32_t vertex, std::vector<uint32_t>& neighbors) const {
  neighbors.clear();
  for (const uint32_t index : vertices_[vertex].faces) {
    const Face& face = faces_[index];
    const int corner = face.corner_of(vertex);
    neighbors.push_back(face.vertices[corner_after(corner)]);
    // A smooth edge that comes in goes out again in the face across it.
    const int before = corner_after(corner, 2);
    if (face.edges[before] != EdgeKind::smooth) neighbors.push_back(face.vertices[before]);
  }
  std::ranges::sort(neighbors);
  neighbors.erase(std::unique(neighbors.begin(), neighbors.end()), neighbors.end());
}

void Surface::merge_vertices(uint32_t removed, uint32_t kept) {
  Vertex& from = vertices_[removed];
  Vertex& to = vertices_[kept];
  for (const uint32_t index : std::exchange(from.dead_faces, {})) {
    std::ranges::replace(faces_[index].vertices, removed, kept);
    // One that both have now shrinks to a point, and cannot turn over.
    if (!to.dead_faces.remove(index)) to.dead_faces.add(index);
  }
  for (const uint32_t index : from.faces) {
    Face& face = faces_[index];
    const int corner = face.corner_of(removed);
    face.alive = face.corner_of(kept) < 0;
    for (int step = 1; step < 3 && !face.alive; ++step) {
      Vertex& other = vertices_[face.vertices[corner_after(corner, step)]];
      other.faces.remove(index);
      other.dead_faces.add(index);
    }
    face.vertices[corner] = kept;
  }
  for (const uint32_t index : std::exchange(from.faces, {})) {
    if (faces_[index].alive) {
      to.faces.add(index);
    } else {
      --live_faces_;
    }
  }
  to.source_normal += from.source_normal;
  to.source_area += from.source_area;
  changed_[removed] = 1;
  vertex_heirs_.attach(removed, kept);
}

void Surface::move(uint32_t vertex, PointView row) {
  std::ranges::copy(row, points_[homes_[vertex]].begin());
  vertices_[vertex].position = load(row, 0) * scale_;
  changed_[vertex] = 1;
}

void Surface::refresh(uint32_t vertex) {
  for (const uint32_t index : vertices_[vertex].faces) {
    Face& face = faces_[index];
    uint32_t& point = face.points[face.corner_of(vertex)];
    point = heir_of_point(point);
    measure(face);
  }
  classify_edges(vertex, 0);
}

void Surface::begin_level() {
  changed_.assign(vertices_.size(), 0);
  std::erase_if(level_faces_, [&](uint32_t index) {
    const Face& face = faces_[index];
    if (face.alive) return false;
    for (const uint32_t vertex : face.vertices) vertices_[vertex].dead_faces = {};
    return true;
  });
  parallel_indices(level_faces_.size(), [&](uint32_t i) {
    level_corners_[level_faces_[i]] = corners(faces_[level_faces_[i]]);
  });
  for (uint32_t& vertex : point_vertices_) vertex = heir_of_vertex(vertex);
}

void Surface::measure(Face& face) const {
  const Corners at = corners(face);
  const dvec3 normal = area_normal<dvec3>({at[0], at[1], at[2]});
  const double size = length(normal);
  face.area = static_cast<float>(size / 2);
  face.normal = size > 0 ? vec3(normal * (1 / size)) : vec3(0);
  if (!paints_.empty() && format().uv_sets > 0)
    face.steepness = steepness2(points_, face.points, paint(face));
}

bool Surface::is_seam(const Face& face, int corner, const Face& other, int other_corner) const {
  const uint32_t a = face.points[corner % 3];
  const uint32_t b = other.points[other_corner % 3];
  const size_t first = format().uv(0);
  const size_t count = format().tangent() - first;
  return a != b &&
         !std::ranges::equal(points_[a].subspan(first, count), points_[b].subspan(first, count));
}

bool Surface::is_border(std::span<const Spoke> edge) {
  const auto is_first = [&](const Spoke& spoke) { return spoke.apex == edge.front().apex; };
  const auto second = std::ranges::find_if_not(edge, is_first);
  if (second == edge.end()) return true;
  const bool has_two_sides = std::all_of(second, edge.end(), [&](const Spoke& spoke) {
    return is_first(spoke) || spoke.apex == second->apex;
  });
  const bool can_pair = edge.size() <= most_edges &&
                        2 * std::ranges::count(edge, true, &Spoke::outward) == std::ssize(edge);
  return !has_two_sides && !can_pair;
}

EdgeKind Surface::kind_between(const Spoke& own, const Spoke& other) const {
  constexpr float folded_cosine = -0.95F;
  if (own.apex == other.apex) return EdgeKind::border;
  const Face& left = faces_[own.face];
  const Face& right = faces_[other.face];
  const bool wind_alike = own.outward != other.outward;
  if (dot(left.normal, wind_alike ? right.normal : -right.normal) < folded_cosine) {
    return EdgeKind::rim;
  }
  const bool differs = !wind_alike || left.primitive != right.primitive ||
                       is_seam(left, own.edge, right, other.edge + 1) ||
                       is_seam(left, own.edge + 1, right, other.edge);
  return differs ? EdgeKind::seam : EdgeKind::smooth;
}

float Surface::contrast_across(const Spoke& own, std::span<const Spoke> edge) const {
  const auto look = [&](const Spoke& spoke) {
    const Face& face = faces_[spoke.face];
    return look_beside(points_, face.points, spoke.edge, paint(face));
  };
  const auto other =
      std::ranges::find_if(edge, [&](const Spoke& spoke) { return spoke.apex != own.apex; });
  return contrast2(look(own), look(*other));
}

std::array<Surface::Spoke, 2> Surface::spokes_of(uint32_t face, uint32_t vertex) const {
  const Triangle& vertices = faces_[face].vertices;
  const int corner = faces_[face].corner_of(vertex);
  const int after = corner_after(corner);
  const int before = corner_after(corner, 2);
  return {Spoke{vertices[after], vertices[before], face, corner, true},
          Spoke{vertices[before], vertices[after], face, before, false}};
}

/// The usual case, which needs no sorting: each edge goes out in one face and comes back in
/// another.
bool Surface::classify_disc(uint32_t vertex, uint32_t least_end) {
  const FaceList& faces = vertices_[vertex].faces;
  std::array<std::array<Spoke, 2>, disc_faces> spokes;
  if (faces.size() > spokes.size()) return false;
  for (size_t i = 0; i < faces.size(); ++i) spokes[i] = spokes_of(faces[i], vertex);
  uint32_t paired = 0;
  for (size_t i = 0; i < faces.size(); ++i) {
    uint32_t across = 0;
    for (size_t j = 0; j < faces.size(); ++j)
      across |= uint32_t{spokes[j][1].end == spokes[i][0].end} << j;
    if (across == 0 || (across & paired) != 0) return false;
    paired |= across;
    if (spokes[i][0].end < least_end) continue;
    const std::array edge{spokes[i][0], spokes[std::countr_zero(across)][1]};
    const EdgeKind kind = kind_between(edge[0], edge[1]);
    const float contrast =
        kind == EdgeKind::seam && !paints_.empty() ? contrast_across(edge[0], edge) : 0;
    for (const Spoke& spoke : edge) {
      faces_[spoke.face].edges[spoke.edge] = kind;
      faces_[spoke.face].contrasts[spoke.edge] = contrast;
    }
  }
  return true;
}

/// Those whose other end is `least_end` or above.
void Surface::classify_edges(uint32_t vertex, uint32_t least_end) {
  if (classify_disc(vertex, least_end)) return;
  std::vector<Spoke> spokes;
  spokes.reserve(2 * vertices_[vertex].faces.size());
  for (const uint32_t face : vertices_[vertex].faces)
    std::ranges::copy(spokes_of(face, vertex), std::back_inserter(spokes));
  std::ranges::sort(spokes, {}, &Spoke::end);
  size_t edges = 0;
  for (size_t first = 0, end = 0; first < spokes.size(); first = end, ++edges) {
    while (end < spokes.size() && spokes[end].end == spokes[first].end) ++end;
    if (spokes[first].end < least_end) continue;
    const auto edge = std::span(spokes).subspan(first, end - first);
    const bool is_open = is_border(edge);
    for (const Spoke& own : edge) {
      EdgeKind& kind = faces_[own.face].edges[own.edge] = EdgeKind::border;
      if (is_open) continue;
      for (const Spoke& other : edge) kind = std::min(kind, kind_between(own, other));
      if (kind == EdgeKind::seam && !paints_.empty())
        faces_[own.face].contrasts[own.edge] = contrast_across(own, edge);
    }
  }
  layers_[vertex] = static_cast<uint32_t>(divide_up(vertices_[vertex].faces.size(), edges));
}

void Fan::gather(const Surface& surface, uint32_t first, uint32_t second) {
  a = first;
  b = second;
  origin = (dvec3(surface.position(a)) + dvec3(surface.position(b))) * 0.5;
  area = 0;
  dying = 0;
  is_smooth = true;
  blades.clear();
  for (const uint32_t end : {a, b}) {
    for (const uint32_t index : surface.vertex(end).faces) {
      const Face& face = surface.face(index);
      const int corner = face.corner_of(end);
      const Triangle turned{end, face.vertices[corner_after(corner)],
                            face.vertices[corner_after(corner, 2)]};
      const bool dies = face.corner_of(end == a ? b : a) >= 0 && a != b;
      if (dies && end == b) continue;
      blades.push_back({&face, index, turned, corner, dies});
      dying += dies ? 1 : 0;
      area += face.area;
      is_smooth &= face.is_smooth();
    }
    if (a == b) break;
  }
}

void Fan::lay_patch(const Surface& surface) {
  patch.clear();
  for (const Blade& blade : blades)
    patch.add(surface.corners(*blade.face), blade.face->normal, blade.face->area);
}

}  // namespace kiln::mesh
