#pragma once

#include <cstddef>
#include <string_view>

#include "kiln/ibl/sphere.hpp"

// From pictures as people save them to an environment that is fit to filter.
namespace kiln {

/// The end of a message about a source that cannot be used.
inline constexpr std::string_view known_layouts =
    "an environment is an equirect (2:1), a cross (4:3 or 3:4), a strip (6:1 or 1:6), a KTX2, KTX "
    "or DDS cube, or six square faces given with --join";

struct EnvironmentSource {
  Environment environment;
  std::string_view layout;  ///< "equirect", "cross", "strip" or "cube".
};

/// Takes level 0 of a cube, or a flat picture by its proportions. sRGB is decoded and alpha is
/// dropped. Throws an `invalid` error for any other shape.
EnvironmentSource unfold_environment(Texture texture);

/// Makes level 0 linear light, as colour * alpha * `range`, if it has four channels of 8 bits.
void decode_rgbm(Texture& texture, float range);

/// The same cube for a world with +Y up: what lay at (x, y, z) lies at (x, z, -y).
Environment from_z_up(const Environment& cube);

/// How many texels had each fault, in any channel.
struct RadianceRepairs {
  size_t nan = 0;
  size_t infinite = 0;
  size_t negative = 0;
};

/// NaN becomes the mean of its sound neighbours, and what is negative 0. Infinity is what a half
/// float makes of a sun, so it becomes the brightest finite value.
RadianceRepairs repair_radiance(Environment& environment);

}  // namespace kiln
