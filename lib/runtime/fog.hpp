#pragma once

#include <array>
#include <cmath>
#include <cstddef>

// Sampling what kiln-fog bakes, by the same rule as the shader that it writes for Godot. This
// header needs only the standard library, so it can be copied into an engine.
namespace kiln::fog {

using Position = std::array<float, 3>;

/// How a density map lies in the world.
struct Placement {
  float strength = 1;  ///< 0 leaves the fog as it is.
  Position offset{};   ///< Moves the pattern, in world units. Animate it for wind.
  float scale = 16;    ///< The world size of one tile: larger covers more.
};

/// As a GPU samples with linear filtering and repeat. `voxel(x, y, z)` gives 0..1.
template <class Voxel>
float sample_wrapped(const Voxel& voxel, std::array<int, 3> size, Position uvw) {
  std::array<std::array<int, 2>, 3> index{};
  Position blend{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const float at = (uvw[axis] - std::floor(uvw[axis])) * static_cast<float>(size[axis]) + 0.5F;
    const int after = static_cast<int>(at);
    index[axis] = {(after + size[axis] - 1) % size[axis], after % size[axis]};
    blend[axis] = at - static_cast<float>(after);
  }
  const auto mix = [](float a, float b, float t) { return a + (b - a) * t; };
  const auto along_x = [&](int y, int z) {
    return mix(voxel(index[0][0], y, z), voxel(index[0][1], y, z), blend[0]);
  };
  const auto along_y = [&](int z) {
    return mix(along_x(index[1][0], z), along_x(index[1][1], z), blend[1]);
  };
  return mix(along_y(index[2][0]), along_y(index[2][1]), blend[2]);
}

/// What to multiply the fog's density by at a point in the world.
template <class Voxel>
float density_factor(const Voxel& voxel, std::array<int, 3> size, const Placement& placement,
                     Position world) {
  for (std::size_t axis = 0; axis < 3; ++axis)
    world[axis] = (world[axis] - placement.offset[axis]) / placement.scale;
  return 1 + (sample_wrapped(voxel, size, world) - 1) * placement.strength;
}

}  // namespace kiln::fog
