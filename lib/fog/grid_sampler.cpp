#include "kiln/fog/samplers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/fog/grid_sampler.cpp"
#include <hwy/foreach_target.h>

#include "kiln/fog/lattice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::fog::HWY_NAMESPACE {
namespace {

/// The keys of cells `first` onwards along x, in one row of the lattice.
Bits row_keys(const Lattice& lattice, int first, int y, int z) {
  return axis_key(hn::Iota(floats, static_cast<float>(first)), lattice, 0) +
         axis_key(splat(static_cast<float>(y)), lattice, 1) +
         axis_key(splat(static_cast<float>(z)), lattice, 2);
}

/// Calls `visit(cell, x)` for each vector of voxels. One that overshoots its cell is overwritten by
/// the next cell's.
template <class Visit>
void for_each_run(const GridSampler& grid, Visit visit) {
  for (size_t cell = 0; cell + 1 < grid.runs.size(); ++cell) {
    for (int x = grid.runs[cell]; x < grid.runs[cell + 1]; x += lanes()) visit(cell, x);
  }
}

/// Blends one row of the lattice's planes in z and x. That leaves row[0] + row[1] * dy.
void fold_planes(GridSampler& grid, int y, GridSampler::Place z, Row row) {
  const Lattice& lattice = grid.basis.lattice;
  const Row cells = grid.cell_values.row();
  const Floats blend = fade(splat(z.fraction));
  for (int i = 0; i < cells.width; i += lanes()) {
    for (int k = 0; k < 2; ++k) {
      Floats level;
      Floats gx;
      Floats gy;
      Floats gz;
      random_plane(row_keys(lattice, i, y, z.cell + k), lattice, grid.basis.noise == Noise::perlin,
                   level, gx, gy, gz);
      const auto add = [&](Floats value, float* to)
                           HWY_ATTR { store(k == 0 ? value : mix(load(to), value, blend), to); };
      add(level + gz * splat(z.fraction - static_cast<float>(k)), cells[0] + i);
      add(gx, cells[1] + i);
      add(gy, cells[2] + i);
    }
  }
  const float* fractions = grid.fractions.row()[0];
  for_each_run(grid, [&](size_t i, int x) HWY_ATTR {
    const Floats t = load(fractions + x);
    const Floats left = splat(cells[0][i]) + splat(cells[1][i]) * t;
    const Floats right = splat(cells[0][i + 1]) + splat(cells[1][i + 1]) * (t - splat(1));
    store(mix(left, right, fade(t)), row[0] + x);
    store(mix(splat(cells[2][i]), splat(cells[2][i + 1]), fade(t)), row[1] + x);
  });
}

/// For each voxel and each of its nine neighbours in x and z within one row of the lattice: the
/// squared distance to that cell's point in those two axes, and the point's y.
void fold_points(GridSampler& grid, int y, GridSampler::Place z, Row row) {
  const Lattice& lattice = grid.basis.lattice;
  const Row cells = grid.cell_values.row();
  const float* fractions = grid.fractions.row()[0];
  for (int k = 0; k < 3; ++k) {
    for (int i = 0; i < cells.width; i += lanes()) {
      Floats px;
      Floats py;
      Floats pz;
      random_point(row_keys(lattice, i - 1, y, z.cell + k - 1), lattice, px, py, pz);
      const Floats dz = pz + splat(static_cast<float>(k - 1) - z.fraction);
      store(px, cells[0] + i);
      store(py, cells[1] + i);
      store(dz * dz, cells[2] + i);
    }
    for_each_run(grid, [&](size_t cell, int x) HWY_ATTR {
      for (int i = 0; i < 3; ++i) {
        const Floats dx =
            splat(cells[0][cell + i] + static_cast<float>(i - 1)) - load(fractions + x);
        store(dx * dx + splat(cells[2][cell + i]), row[6 * k + 2 * i] + x);
        store(splat(cells[1][cell + i]), row[6 * k + 2 * i + 1] + x);
      }
    });
  }
}

ConstRow lattice_row(GridSampler& grid, int y, int z) {
  const int slot = (y + 3) % 3;
  const Row row = grid.lattice_rows.row(slot);
  if (grid.held[slot] != std::array{y, z}) {
    (grid.basis.noise == Noise::worley ? fold_points : fold_planes)(grid, y, grid.place(2, z), row);
    grid.held[slot] = {y, z};
  }
  return row;
}

template <bool wants_second>
void sample_worley(GridSampler& grid, GridSampler::Place y, int z, float* values) {
  const std::array rows{lattice_row(grid, y.cell - 1, z), lattice_row(grid, y.cell, z),
                        lattice_row(grid, y.cell + 1, z)};
  // The points of the farther row are at least half a cell away, and seldom the nearest.
  const int far = y.fraction < 0.5F ? 2 : 0;
  const float gap = std::max(y.fraction, 1 - y.fraction);
  for (int x = 0; x < grid.size[0]; x += lanes()) {
    Floats first = splat(1);
    Floats second = first;
    const auto search = [&](int j) HWY_ATTR {
      const Floats from = splat(y.fraction - static_cast<float>(j - 1));
      for (int neighbour = 0; neighbour < 18; neighbour += 2) {
        const Floats dy = load(rows[j][neighbour + 1] + x) - from;
        keep_nearest(load(rows[j][neighbour] + x) + dy * dy, first, second);
      }
    };
    search(1);
    search(2 - far);
    if (!hn::AllTrue(floats, (wants_second ? second : first) < splat(gap * gap))) search(far);
    store(worley_value(first, wants_second ? second : first, grid.basis.distance), values + x);
  }
}

}  // namespace

void sample_grid_row(GridSampler& grid, int y_voxel, int z, float* values) {
  const GridSampler::Place y = grid.place(1, y_voxel);
  if (grid.basis.noise == Noise::worley) {
    (grid.basis.distance == Distance::f1 ? sample_worley<false> : sample_worley<true>)(grid, y, z,
                                                                                       values);
    return;
  }
  const ConstRow above = lattice_row(grid, y.cell, z);
  const ConstRow below = lattice_row(grid, y.cell + 1, z);
  const Floats t = splat(y.fraction);
  const Floats blend = fade(t);
  for (int x = 0; x < grid.size[0]; x += lanes()) {
    store(mix(load(above[0] + x) + load(above[1] + x) * t,
              load(below[0] + x) + load(below[1] + x) * (t - splat(1)), blend),
          values + x);
  }
}

}  // namespace kiln::fog::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::fog {

HWY_EXPORT(sample_grid_row);

GridSampler::GridSampler(const Basis& sampled, Int3 volume_size)
    : basis(sampled),
      size(volume_size),
      // Runs start anywhere, so their last vector needs room of its own.
      fractions(size[0] + Planes::padding, 1, 1),
      cell_values(basis.lattice.cells[0] + 3, 1, 3),
      lattice_rows(size[0] + Planes::padding, 3, basis.noise == Noise::worley ? 18 : 2) {
  for (int x = 0; x < size[0]; ++x) {
    const Place at = place(0, x);
    fractions.row()[0][x] = at.fraction;
    runs.resize(at.cell + 1, x);
  }
  runs.push_back(size[0]);
}

GridSampler::Place GridSampler::place(size_t axis, int voxel) const {
  const double position =
      (voxel + 0.5) * basis.lattice.cells[axis] / size[axis] + basis.lattice.shift[axis];
  const auto cell = static_cast<int>(position);
  return {cell, static_cast<float>(position - cell)};
}

void GridSampler::sample_row(int y, int z, float* values) {
  HWY_DYNAMIC_DISPATCH(sample_grid_row)(*this, y, z, values);
}

}  // namespace kiln::fog
#endif
