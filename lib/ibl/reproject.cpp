#include "kiln/ibl/reproject.hpp"

#include <cmath>
#include <glm/matrix.hpp>
#include <glm/vec4.hpp>
#include <numbers>
#include <span>

#include "kiln/core/parallel.hpp"
#include "kiln/ibl/overlap.hpp"

namespace kiln {
namespace {

/// In doubles: one texel may gather a sun and a hundred thousand specks of sky.
struct Mean {
  glm::dvec4 sum{0};  ///< The colour, and the weight.

  void add(const glm::dvec3& color, double share) { sum += glm::dvec4(color, 1) * share; }
  glm::dvec3 value() const { return glm::dvec3(sum) * (1 / sum.w); }
};

void store_means(std::span<const Mean> means, glm::vec3* texels) {
  for (const Mean& mean : means) *texels++ = mean.value();
}

/// A grid cut fine enough to be laid over a cube.
struct Mesh {
  explicit Mesh(const SphereGrid& coarse)
      : parts(static_cast<int>(std::ceil(coarse.texel_angle() / MeshOnFace::largest_texel))),
        grid(coarse.refined(parts)) {
    for (int x = 0; x < grid.width; ++x) coarse_column.push_back(x / parts);
  }

  int parts;
  SphereGrid grid;
  std::vector<int> coarse_column;
};

void any_to_cube(const Environment& source, Environment& cube) {
  const Mesh mesh(source.grid);
  parallel_for(6, [&](size_t index) {
    const auto face = static_cast<int>(index);
    std::vector<glm::dvec4> sums(cube.faces[face].texel_count(), glm::dvec4(0));
    std::vector<glm::vec3> refined(mesh.grid.width);
    Overlaps overlaps;
    for (int source_face = 0; source_face < source.grid.face_count(); ++source_face) {
      const MeshOnFace seen(mesh.grid, source_face, cube.grid, face);
      for (int y = 0; y < mesh.grid.height; ++y) {
        seen.cut_row(y, overlaps);
        if (overlaps.count == 0) continue;
        const glm::vec3* row = &source[{source_face, 0, y / mesh.parts}];
        if (mesh.parts > 1) {
          for (int x = 0; x < mesh.grid.width; ++x) refined[x] = row[mesh.coarse_column[x]];
          row = refined.data();
        }
        overlaps.add_to_cells(row, sums.data());
      }
    }
    glm::vec3* texel = &cube[{face, 0, 0}];
    for (const glm::dvec4& sum : sums) *texel++ = Mean{sum}.value();
  });
}

void cube_to_equirect(const Environment& cube, Environment& equirect) {
  const Mesh mesh(equirect.grid);
  std::vector<MeshOnFace> seen;
  seen.reserve(6);
  for (int face = 0; face < 6; ++face) seen.emplace_back(mesh.grid, 0, cube.grid, face);
  parallel_for(equirect.grid.height, [&](size_t index) {
    const auto y = static_cast<int>(index);
    std::vector<Mean> means(equirect.grid.width);
    Overlaps overlaps;
    for (int face = 0; face < 6; ++face) {
      const glm::vec3* cells = &cube[{face, 0, 0}];
      for (int part = 0; part < mesh.parts; ++part) {
        seen[face].cut_row(y * mesh.parts + part, overlaps);
        for (size_t i = 0; i < overlaps.count; ++i) {
          means[mesh.coarse_column[overlaps.column[i]]].add(cells[overlaps.cell[i]],
                                                            overlaps.weight[i]);
        }
      }
    }
    store_means(means, &equirect[{0, 0, y}]);
  });
}

/// Calls `visit(cell, from, to)` for the part of the interval in each cell of unit length.
template <class Visit>
void for_each_cell(double from, double to, Visit visit) {
  constexpr double rounding = 1e-9;
  for (auto cell = static_cast<int>(std::floor(from + rounding)); cell < to - rounding; ++cell) {
    visit(cell, std::max<double>(from, cell), std::min<double>(to, cell + 1));
  }
}

/// Rows and columns stay rows and columns, so they are done one after the other.
void equirect_to_equirect(const Environment& source, Environment& result) {
  const int width = source.grid.width;
  const double tall = static_cast<double>(source.grid.height) / result.grid.height;
  const double wide = static_cast<double>(width) / result.grid.width;
  const double step = glm::determinant(source.grid.frame * result.grid.frame) > 0 ? wide : -wide;
  const double seam = source.grid.locate(result.grid.direction({0, 0, result.grid.height / 2.0})).x;
  const auto up = [&](double y) { return std::cos(y * std::numbers::pi / source.grid.height); };

  parallel_for(result.grid.height, [&](size_t index) {
    const auto y = static_cast<int>(index);
    std::vector<Mean> band(width);
    for_each_cell(y * tall, (y + 1) * tall, [&](int row, double top, double bottom) {
      const double share = up(top) - up(bottom);
      for (int x = 0; x < width; ++x) band[x].add(source[{0, x, row}], share);
    });
    for (int x = 0; x < result.grid.width; ++x) {
      const double left = seam + width + (x + 0.5) * step - wide / 2;
      Mean mean;
      for_each_cell(left, left + wide, [&](int column, double from, double to) {
        mean.add(band[column % width].value(), to - from);
      });
      result[{0, x, y}] = mean.value();
    }
  });
}

}  // namespace

Environment reproject(const Environment& source, const SphereGrid& grid) {
  Environment result = Environment::black(grid);
  if (grid.is_cube()) {
    any_to_cube(source, result);
  } else if (source.grid.is_cube()) {
    cube_to_equirect(source, result);
  } else {
    equirect_to_equirect(source, result);
  }
  return result;
}

}  // namespace kiln
