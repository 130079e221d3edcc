#pragma once

#include <climits>

#include "kiln/core/planes.hpp"
#include "kiln/fog/noise.hpp"

// One octave of one plain noise (Perlin, value or Worley), a row at a time, in -1..1.
namespace kiln::fog {

struct Basis {
  Noise noise = Noise::perlin;
  Distance distance = Distance::f1;
  Lattice lattice;
};

/// At any points: `points` holds x, y and z, with the unit cube as one period.
void sample_points(const Basis& basis, ConstRow points, float* values);

/// At the centres of a volume's voxels, and many times faster. All that does not depend on y is
/// worked out once for each row of the lattice, so a voxel costs no hash and no look-up.
struct GridSampler {
  GridSampler(const Basis& sampled, Int3 volume_size);

  /// Fastest if y counts upwards within each z.
  void sample_row(int y, int z, float* values);

  /// Where a voxel's centre lies along one axis.
  struct Place {
    int cell = 0;
    float fraction = 0;
  };
  Place place(size_t axis, int voxel) const;

  Basis basis;
  Int3 size;
  Planes fractions;       ///< Of each voxel along x.
  std::vector<int> runs;  ///< The first voxel of each cell along x, then the width.
  Planes cell_values;     ///< Scratch, with an entry for each cell along x and its neighbours.
  Planes lattice_rows;    ///< The latest three, at the volume's width.
  std::array<std::array<int, 2>, 3> held{
      {{INT_MIN}, {INT_MIN}, {INT_MIN}}};  ///< Their y cell and z voxel.
};

}  // namespace kiln::fog
