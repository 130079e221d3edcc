#include "kiln/ibl/harmonics.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numbers>

namespace kiln {
namespace {

/// Three bands of harmonics are a quadratic on the sphere: constant + linear.n + n.(quadratic n).
struct Bands {
  double constant = 0;
  glm::dvec3 linear{0};
  glm::dmat3 quadratic{0};  ///< Symmetric, and without trace.

  /// Blurred as by the flow of heat, under which a minimum can only rise.
  Bands windowed(double window) const {
    return {constant, linear * window, quadratic * (window * window * window)};
  }
};

/// Up to band 2, max(c, 0) is 1/4 + c/2 + 15/32 (c^2 - 1/3), so the moments are all that it takes.
Bands bands_of(const LightTree& light, int channel) {
  Moments all{};
  for (const Cluster& root : light.roots()) {
    const Moments about_origin = shifted(root.moments, root.centre);
    for (size_t i = 0; i < all.size(); ++i) all[i] += about_origin[i];
  }
  const glm::dvec3 first(all[1][channel], all[2][channel], all[3][channel]);
  const glm::dmat3 second = second_moments(all, channel);
  const glm::dmat3 traceless =
      second - glm::dmat3((second[0][0] + second[1][1] + second[2][2]) / 3);
  const glm::dmat3& frame = light.source().grid.frame;
  const double scale = light.unit() / std::numbers::pi;
  return {all[0][channel] * scale / 4, frame * first * (scale / 2),
          frame * traceless * glm::transpose(frame) * (scale * 15 / 32)};
}

bool is_positive_definite(const glm::dmat3& m) {
  return m[0][0] > 0 && m[0][0] * m[1][1] > m[0][1] * m[1][0] && glm::determinant(m) > 0;
}

/// The least value on the sphere. Any multiplier of the constraint |n| = 1 that leaves the problem
/// convex gives a lower bound, and the best one is exact; it is found by bisection.
double minimum_of(const Bands& bands) {
  double low = -8 * bands.constant;
  double high = 0;
  double bound = low;
  for (int step = 0; step < 40; ++step) {
    const double multiplier = (low + high) / 2;
    const glm::dmat3 convex = bands.quadratic - glm::dmat3(multiplier);
    if (!is_positive_definite(convex)) {
      high = multiplier;
      continue;
    }
    const glm::dvec3 lowest = glm::inverse(convex) * bands.linear * -0.5;
    bound = std::max(bound, bands.constant + multiplier + glm::dot(bands.linear, lowest) / 2);
    (glm::dot(lowest, lowest) > 1 ? high : low) = multiplier;
  }
  return bound;
}

double widest_window(const Bands& bands) {
  // The margin outlasts the rounding of a shader's floats.
  const auto holds = [&](double window) {
    return minimum_of(bands.windowed(window)) >= 1e-4 * bands.constant;
  };
  if (holds(1)) return 1;
  double low = 0;
  double high = 1;
  for (int step = 0; step < 16; ++step) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace

IrradianceHarmonics irradiance_harmonics(const LightTree& light) {
  const std::array channels{bands_of(light, 0), bands_of(light, 1), bands_of(light, 2)};
  // One window for all channels, so that it shifts no hue.
  double window = 1;
  for (const Bands& bands : channels) window = std::min(window, widest_window(bands));

  IrradianceHarmonics harmonics{.window = static_cast<float>(window)};
  for (size_t c = 0; c < channels.size(); ++c) {
    const auto [constant, linear, q] = channels[c].windowed(window);
    const std::array values{constant,    linear.y,    linear.z,
                            linear.x,    2 * q[1][0], 2 * q[1][2],
                            q[2][2] / 2, 2 * q[2][0], (q[0][0] - q[1][1]) / 2};
    for (size_t i = 0; i < values.size(); ++i) {
      harmonics.coefficients[i][c] = static_cast<float>(values[i]);
    }
  }
  return harmonics;
}

}  // namespace kiln
