#include "kiln/mesh/crowd/reduce.hpp"

#include <meshoptimizer.h>

#include <cmath>
#include <utility>

#include "kiln/mesh/simplify/simplifier.hpp"

namespace kiln::mesh {

void Reducer::by_shape(Mesh& mesh, size_t triangles) const {
  if (mesh.triangle_count() <= triangles) return;
  Surface surface(mesh);
  Simplifier simplifier(surface, {poses});
  simplifier.reduce(triangles, triangles - triangles / 10, Strictness::reckless);
  simplifier.reduce(triangles, 1, Strictness::reckless);
  mesh.primitives[0].triangles.clear();
  for (const Face& face : surface.faces()) {
    if (!face.alive) continue;
    for (const uint32_t point : face.points) surface.read_point(point, mesh.points[point]);
    mesh.primitives[0].triangles.push_back(face.points);
  }
  compact(mesh);
}

void Reducer::by_shape_and_color(Mesh& mesh, size_t triangles) const {
  constexpr size_t last_stretch = 6;
  if (mesh.triangle_count() <= triangles) return;
  by_shape(mesh, last_stretch * triangles);
  const Coloring coloring = color_mesh(mesh, face_colors(mesh, probe, 4 * mesh.triangle_count()));
  const PointFormat plain = mesh.points.format();
  PointFormat colored = plain;
  colored.color_sets = 1;
  const Points welded = std::exchange(mesh.points, Points(colored, coloring.points.size()));
  for (size_t i = 0; i < coloring.points.size(); ++i) {
    std::ranges::copy(welded[coloring.points[i]], mesh.points[i].begin());
    store(mesh.points[i], colored.color(0), vec4(sqrt(coloring.colors[i]), 1));
  }
  mesh.primitives[0].triangles = coloring.triangles;
  by_shape(mesh, triangles);
  mesh.points = reformatted(mesh.points, plain);
  for (size_t i = 0; i < mesh.points.size(); ++i)
    store(mesh.points[i], plain.normal(), vec3(0, 1, 0));
  Repairs ignored;
  mend(mesh, ignored);
}

Mesh roughed_out(const Mesh& source, const Moment& moment, size_t triangles) {
  constexpr float most_error = 0.01F;  // Of the mesh's size.
  if (source.triangle_count() <= 2 * triangles) return source;
  std::vector<vec3> positions = moment.positions_of(source.points);
  for (size_t i = 0; i < positions.size(); ++i) {
    // So that a part keeps its shape even if the pose shrinks it to nothing.
    positions[i] += source.points.position(i) / 4.0F;
    if (!std::isfinite(length2(positions[i]))) return source;
  }
  Mesh mesh = source;
  std::vector<Triangle>& faces = mesh.primitives[0].triangles;
  const size_t indices =
      meshopt_simplify(faces[0].data(), faces[0].data(), 3 * faces.size(), &positions[0].x,
                       positions.size(), sizeof(vec3), 3 * triangles, most_error, 0, nullptr);
  faces.resize(indices / 3);
  Repairs ignored;
  mend(mesh, ignored);
  // A cloud of specks can vanish all at once.
  return mesh.triangle_count() < triangles / 2 ? source : mesh;
}

}  // namespace kiln::mesh
