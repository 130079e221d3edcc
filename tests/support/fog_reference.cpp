#include "kiln/tests/support/fog_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/fog/field.hpp"

namespace kiln::test {
namespace {

using namespace fog;
using Point = std::array<double, 3>;

Point random_in_cell(const Lattice& lattice, Int3 cell) {
  constexpr std::array<uint32_t, 3> spread{0x9E3779B1U, 0x85EBCA77U, 0xC2B2AE3DU};
  uint32_t key = lattice.seed;
  for (size_t a = 0; a < 3; ++a)
    key += spread[a] * ((cell[a] % lattice.cells[a] + lattice.cells[a]) % lattice.cells[a]);
  const uint32_t bits = mix_bits(key);
  return {((bits & 1023) + 0.5) / 1024, ((bits >> 10 & 1023) + 0.5) / 1024,
          ((bits >> 20 & 1023) + 0.5) / 1024};
}

/// Calls `visit(random numbers, offset from the cell's corner to the point)` for a block of cells.
template <class Visit>
void for_cells_around(const Lattice& lattice, Point point, int first, int last, Visit visit) {
  const int side = last - first + 1;
  for (int index = 0; index < side * side * side; ++index) {
    const Int3 steps{index % side, index / side % side, index / side / side};
    Int3 cell{};
    Point offset{};
    for (size_t a = 0; a < 3; ++a) {
      const double position = point[a] * lattice.cells[a] + lattice.shift[a];
      cell[a] = static_cast<int>(std::floor(position)) + first + steps[a];
      offset[a] = position - cell[a];
    }
    visit(random_in_cell(lattice, cell), offset);
  }
}

double smooth_noise(const Lattice& lattice, Point point, bool sloped) {
  double sum = 0;
  for_cells_around(lattice, point, 0, 1, [&](Point r, Point offset) {
    double weight = 1;
    double slope = 0;
    for (size_t a = 0; a < 3; ++a) {
      const double t = 1 - std::abs(offset[a]);
      weight *= 6 * std::pow(t, 5) - 15 * std::pow(t, 4) + 10 * std::pow(t, 3);
      slope += (r[a] - 0.5) * offset[a];
    }
    sum +=
        weight * (sloped ? slope / std::hypot(r[0] - 0.5, r[1] - 0.5, r[2] - 0.5) / std::sqrt(0.75)
                         : 2 * r[0] - 1);
  });
  return sum;
}

double worley_distance(const Lattice& lattice, Point point, Distance kind) {
  std::vector<double> distances{1, 1};
  for_cells_around(lattice, point, -2, 2, [&](Point r, Point offset) {
    distances.push_back(std::hypot(r[0] - offset[0], r[1] - offset[1], r[2] - offset[2]));
  });
  std::ranges::partial_sort(distances, distances.begin() + 2);
  if (kind == Distance::f2_minus_f1) return distances[1] - distances[0];
  return distances[kind == Distance::f1 ? 0 : 1];
}

double octave_at(const NoiseSettings& settings, const Lattice& lattice, Point point) {
  if (settings.noise == Noise::worley)
    return 2 * worley_distance(lattice, point, settings.distance) - 1;
  const double smooth = smooth_noise(lattice, point, settings.noise != Noise::value);
  if (settings.noise != Noise::perlin_worley) return smooth;
  const double near =
      1 - worley_distance({lattice.cells, lattice.shift, ~lattice.seed}, point, settings.distance);
  return 2 * (near + (smooth + 1) / 2 * (1 - near)) - 1;
}

/// For each plane across `axis`, the mean of `value(x, y, z)`.
template <class Value>
std::vector<double> plane_means(int side, size_t axis, Value value) {
  std::vector<double> means(side);
  for (int z = 0; z < side; ++z) {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) means[Int3{x, y, z}[axis]] += value(x, y, z) / (side * side);
    }
  }
  return means;
}

double mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

double noise_at(const NoiseSettings& settings, std::span<const Octave> octaves, Point point) {
  Point warped = point;
  for (size_t a = 0; a < 3; ++a)
    warped[a] +=
        settings.warp * smooth_noise(plan_warp(settings)[a], point, true) / settings.cells[a];
  double sum = 0;
  for (const auto& [lattice, amplitude] : octaves) {
    double value = octave_at(settings, lattice, warped);
    if (settings.fractal == Fractal::billow) value = std::abs(value);
    if (settings.fractal == Fractal::ridged) value = std::pow(1 - std::abs(value), 2);
    sum += amplitude * value;
  }
  return sum;
}

double field_error(const NoiseSettings& settings, Int3 size, Point periods) {
  const std::vector<Octave> octaves = plan_octaves(settings, size);
  Field field(settings, octaves, size);
  Planes row(size[0], 1, 1);
  double worst = 0;
  for (int z = 0; z < size[2]; z += 3) {
    for (int y = 0; y < size[1]; ++y) {
      field.sample_row(y, z, row.row()[0]);
      for (int x = (y + z) % 3; x < size[0]; x += 3) {
        const Point point{(x + 0.5) / size[0] + periods[0], (y + 0.5) / size[1] + periods[1],
                          (z + 0.5) / size[2] + periods[2]};
        const double error = std::abs(row.row()[0][x] - noise_at(settings, octaves, point));
        worst = error <= worst ? worst : error;  // So that NaN stays.
      }
    }
  }
  return worst;
}

VolumeQuality measure_quality(const Texture::Level& slices) {
  const auto side = static_cast<int>(slices.size());
  const auto at = [&](int x, int y, int z) -> double {
    return *slices[(z + side) % side].texel((x + side) % side, (y + side) % side);
  };
  const auto squared_steps = [&](size_t axis, Int3 by) {
    return plane_means(side, axis, [&](int x, int y, int z) {
      return std::pow(at(x + by[0], y + by[1], z + by[2]) - at(x, y, z), 2);
    });
  };
  const auto bias = [&](std::initializer_list<Int3> directions) {
    std::vector<double> steps;
    for (const Int3& by : directions) steps.push_back(std::sqrt(mean(squared_steps(0, by))));
    return std::ranges::max(steps) / std::ranges::min(steps);
  };
  VolumeQuality quality{.axis_bias = bias({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}),
                        .diagonal_bias = bias({{1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}})};
  const double middle = mean(plane_means(side, 0, at));
  for (size_t axis = 0; axis < 3; ++axis) {
    Int3 along{};
    along[axis] = 1;
    std::vector<double> steps = squared_steps(axis, along);
    for (double& step : steps) step = std::sqrt(step);
    const double seam = 2 * steps[side - 1] / (steps[0] + steps[side - 2]);
    quality.lowest_seam = std::min(quality.lowest_seam, seam);
    quality.highest_seam = std::max(quality.highest_seam, seam);
    std::ranges::sort(steps);
    quality.ridge =
        std::max(quality.ridge, 2 * steps.back() / (steps[side / 2 - 1] + steps[side / 2]));
    std::vector<double>& variance = quality.plane_variance[axis];
    variance = plane_means(side, axis,
                           [&](int x, int y, int z) { return std::pow(at(x, y, z) - middle, 2); });
    const double whole = mean(variance);
    for (double& plane : variance) plane /= whole;
  }
  return quality;
}

std::array<size_t, 256> histogram_of(const Texture::Level& slices) {
  std::array<size_t, 256> counts{};
  for (const Image& slice : slices) {
    for (const uint8_t value : slice.bytes()) ++counts[value];
  }
  return counts;
}

double share_above_half(const Texture::Level& slices) {
  const auto counts = histogram_of(slices);
  return std::reduce(counts.begin() + 128, counts.end(), 0.0) /
         std::reduce(counts.begin(), counts.end(), 0.0);
}

}  // namespace kiln::test
