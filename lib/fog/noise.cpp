#include "kiln/fog/noise.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/fog/samplers.hpp"

namespace kiln::fog {
namespace {

// Each octave, each of its candidates and each axis of the warp has a random field of its own.
constexpr uint32_t fields_per_candidate = 100;
constexpr uint32_t first_warp_field = 1000;
/// For an axis whose one voxel sets no limit.
constexpr double most_cells = 4096;

Lattice make_lattice(Int3 cells, uint32_t seed, uint32_t field) {
  Lattice lattice{.cells = cells, .seed = mix_bits(mix_bits(seed) + field + 1)};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    lattice.shift[axis] = static_cast<float>(mix_bits(lattice.seed - axis - 1) >> 22) / 1024;
  }
  return lattice;
}

/// How much more Perlin noise on this lattice changes along one axis than along another.
double axis_bias(const Lattice& lattice) {
  constexpr int samples_per_cell = 3;
  Int3 size = lattice.cells;
  for (int& side : size) side *= samples_per_cell;
  GridSampler grid({.lattice = lattice}, size);
  Planes volume(size[0], size[2], size[1]);
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) grid.sample_row(y, z, volume.row(z)[y]);
  }
  std::array<double, 3> change{};
  for (int index = 0; index < size[0] * size[1] * size[2]; ++index) {
    const Int3 here{index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
    for (size_t axis = 0; axis < 3; ++axis) {
      Int3 next = here;
      next[axis] = (next[axis] + 1) % size[axis];
      const double step =
          volume.row(next[2])[next[1]][next[0]] - volume.row(here[2])[here[1]][here[0]];
      change[axis] += step * step;
    }
  }
  return std::ranges::max(change) / std::ranges::min(change);
}

/// A few dozen random slopes may well favour one axis, and would streak the whole volume along it.
/// So a small lattice is the most even of several.
Lattice make_even_lattice(Int3 cells, uint32_t seed, uint32_t field) {
  constexpr uint32_t candidates = 4;
  constexpr int64_t most_small_cells = 256;
  Lattice best = make_lattice(cells, seed, field);
  if (int64_t{cells[0]} * cells[1] * cells[2] > most_small_cells) return best;
  double least = axis_bias(best);
  for (uint32_t i = 1; i < candidates; ++i) {
    const Lattice other = make_lattice(cells, seed, field + i * fields_per_candidate);
    if (const double bias = axis_bias(other); bias < least) {
      best = other;
      least = bias;
    }
  }
  return best;
}

}  // namespace

std::vector<Octave> plan_octaves(const NoiseSettings& settings, Int3 size) {
  std::vector<Octave> octaves;
  double frequency = 1;
  float amplitude = 1;
  for (int index = 0; index < settings.octaves; ++index) {
    Int3 cells{};
    for (size_t axis = 0; axis < 3; ++axis) {
      cells[axis] =
          static_cast<int>(std::min(std::round(settings.cells[axis] * frequency), most_cells));
      if (index > 0 && size[axis] > 1 && cells[axis] > size[axis]) return octaves;
    }
    octaves.push_back({make_even_lattice(cells, settings.seed, index), amplitude});
    frequency *= settings.lacunarity;
    amplitude *= settings.gain;
  }
  return octaves;
}

std::array<Lattice, 3> plan_warp(const NoiseSettings& settings) {
  std::array<Lattice, 3> fields;
  for (uint32_t axis = 0; axis < 3; ++axis)
    fields[axis] = make_lattice(settings.cells, settings.seed, first_warp_field + axis);
  return fields;
}

}  // namespace kiln::fog
