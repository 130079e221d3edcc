#pragma once

#include "kiln/blocks/alpha_limits.hpp"
#include "kiln/blocks/uastc/format.hpp"

namespace kiln::uastc {

/// One of a mode's planes. With one plane, that is all its subsets.
struct Plane {
  const Mode* mode = nullptr;
  int channels = 0;
  Picked picked{};  ///< Alpha is last.
  bool second = false;

  bool has_alpha() const { return picked[channels - 1] == 3; }
  bool is_gray() const { return mode->color == Color::gray_alpha && !second; }
};

/// `lone` is the channel that has the second plane, if the mode has two.
Plane plane_of(const Mode& mode, int index, int lone);

struct Effort {
  LineEffort fit;
  int rounds = 0;  ///< Of moving the endpoints for the sake of both ASTC and BC7.
};

/// A fit's error is a weighted mean of its errors as ASTC and as BC7. Alpha keeps to the rule.
void fit_lines(const Plane& plane, const Effort& effort, const AlphaLimits& limits,
               std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits);

}  // namespace kiln::uastc
