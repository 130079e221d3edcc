#pragma once

#include <array>
#include <cstdint>
#include <vector>

// Noise over the unit cube that repeats exactly, since its lattice has a whole number of cells on
// each axis and wraps. Voxel i of n samples it at (i + 0.5) / n, so the size changes only the
// detail.
namespace kiln::fog {

using Int3 = std::array<int, 3>;

enum class Noise { perlin, value, worley, perlin_worley };

/// Of Worley noise: the distance to the nearest point, to the second nearest, or their difference.
enum class Distance { f1, f2, f2_minus_f1 };

/// What each octave n, in -1..1, adds: n itself, (1 - |n|)^2 or |n|.
enum class Fractal { fbm, ridged, billow };

struct NoiseSettings {
  Noise noise = Noise::perlin;
  Distance distance = Distance::f1;
  Fractal fractal = Fractal::fbm;
  Int3 cells{4, 4, 4};  ///< Of the first octave.
  int octaves = 4;
  float lacunarity = 2;
  float gain = 0.5F;
  uint32_t seed = 0;
  float warp = 0;  ///< How far a Perlin field may push the samples, in cells of the first octave.
};

struct Lattice {
  Int3 cells{};
  /// In cells. Perlin noise is zero at lattice points, which must not line up between octaves.
  std::array<float, 3> shift{};
  uint32_t seed = 0;
};

struct Octave {
  Lattice lattice;
  float amplitude = 1;
};

/// The octaves that a volume of `size` can show: the first, and those with no more cells than
/// voxels on any axis. An axis of one voxel is a slice through the noise, and does not count.
std::vector<Octave> plan_octaves(const NoiseSettings& settings, Int3 size);

/// One Perlin field for each axis.
std::array<Lattice, 3> plan_warp(const NoiseSettings& settings);

/// Chris Wellons's "lowbias32". The kernels have it for vectors.
constexpr uint32_t mix_bits(uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x7FEB352DU;
  bits = (bits ^ bits >> 15) * 0x846CA68BU;
  return bits ^ bits >> 16;
}

}  // namespace kiln::fog
