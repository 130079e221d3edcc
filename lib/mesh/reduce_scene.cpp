#include "kiln/mesh/reduce_scene.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/mesh/cracks.hpp"
#include "kiln/mesh/distance.hpp"
#include "kiln/mesh/junctions/find.hpp"
#include "kiln/mesh/reduction.hpp"

namespace kiln::mesh {
namespace {

/// Both sides of a junction lose the same vertices, and that is enough where they need not be equal
/// to the bit. So nothing is snapped, and only the mesh's own cracks are closed there.
std::vector<Seal> seal(Mesh& mesh, const Border& border, std::span<const Junction> junctions) {
  std::vector<Seal> seals;
  std::vector<bool> is_sealed(mesh.points.size());
  for (const Fit& fit : fit_junctions(border, junctions)) {
    Seal& added = seals.emplace_back(Seal{fit.junction});
    for (const uint32_t vertex : fit.vertices)
      is_sealed[added.points.emplace_back(border.points[vertex])] = true;
  }
  if (seals.empty()) return seals;
  const std::vector<uint32_t> firsts = welded_vertices(mesh.points, border.welds);
  for (size_t point = 0; point < firsts.size(); ++point) {
    if (firsts[point] == point || !is_sealed[firsts[point]]) continue;
    std::copy_n(mesh.points[firsts[point]].begin(), mesh.points.format().vertex_size(),
                mesh.points[point].begin());
  }
  return seals;
}

/// Returns the largest distance between the old shape and the new.
float take_shape(Mesh& mesh, const Surface& surface) {
  const Sheet source(mesh.points, mesh.triangles());
  std::vector<uint32_t> heirs(mesh.points.size());
  for (uint32_t point = 0; point < heirs.size(); ++point)
    heirs[point] = surface.heir_of_point(point);
  for (Primitive& primitive : mesh.primitives) primitive.triangles.clear();
  for (const Face& face : surface.faces()) {
    if (!face.alive) continue;
    mesh.primitives[face.primitive].triangles.push_back(face.points);
    for (const uint32_t point : face.points) surface.read_point(point, mesh.points[point]);
  }
  const float error = largest_distance(source, {mesh.points, mesh.triangles()}, heirs);
  compact(mesh);
  mesh.grid = {};
  return error;
}

}  // namespace

float reduce_scene(Scene& model, double ratio, const Paints& paints) {
  if (ratio >= 1 || model.meshes.empty()) return 0;
  const std::vector<Border> borders = survey_borders(model, 0);
  const std::vector<Junction> junctions =
      find_junctions(borders, {}, std::array{1.0, ratio}, false);
  std::vector<std::vector<Seal>> seals(borders.size());
  parallel_for(seals.size(),
               [&](size_t i) { seals[i] = seal(model.meshes[i], borders[i], junctions); });
  const std::vector<Part> parts = parts_of(model, seals);
  Reduction reduction(parts, paints, false);
  reduction.advance(ratio);
  std::vector<double> errors(parts.size());
  parallel_for(parts.size(), [&](size_t i) {
    if (reduction.surface(i).live_faces() == 0) return;
    errors[i] = parts[i].size * take_shape(model.meshes[i], reduction.surface(i));
  });
  return static_cast<float>(std::ranges::max(errors));
}

}  // namespace kiln::mesh
