#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <vector>

#include "kiln/ibl/brdf.hpp"
#include "kiln/ibl/sphere.hpp"

// Slow answers about environments, in doubles and with geometry of their own.
namespace kiln::test {

/// From `radiance(direction)` at the centre of each texel.
Environment make_environment(const SphereGrid& grid,
                             const std::function<glm::dvec3(const glm::dvec3&)>& radiance);

/// An equirect, or one level of a baked texture, in the projection's own axes.
Environment environment_of(const Image& equirect);
Environment environment_of(const Texture& texture, size_t level = 0);

glm::dvec3 flux_of(const Environment& environment);
/// The largest relative difference of a channel's flux.
double flux_error(const Environment& result, const Environment& source);

/// The largest distance of a texel's colour from `radiance(direction)` at its centre.
double distance_from(const Environment& environment,
                     const std::function<glm::dvec3(const glm::dvec3&)>& radiance);

/// The same, from its mean over the texel.
double distance_from_mean(const Environment& environment,
                          const std::function<glm::dvec3(const glm::dvec3&)>& radiance);

struct LobeError {
  double rms = 0;    ///< RMS(difference) / RMS(reference).
  double worst = 0;  ///< The largest |difference| / |reference| of a texel.
};

/// The sum of the GGX lobe over every texel of a source, each as a patch.
class BruteForce {
 public:
  explicit BruteForce(const Environment& source);

  glm::dvec3 at(const glm::dvec3& normal, double roughness) const;

  /// Over about `probes` texels: the brightest, the darkest, those where the light changes most
  /// steeply, and the rest from all ranks of brightness. Any texel that is negative or not finite
  /// makes the error infinite.
  LobeError error_of(const Environment& level, double roughness, size_t probes) const;

  struct Point {
    glm::dvec3 direction;
    double solid_angle;
  };

 private:
  const Environment& source_;
  std::vector<Point> points_;  ///< Four for each texel.
  double mean_ = 0;
};

/// Scale and bias, by the midpoint rule over the light's directions. Not for roughness under 0.2.
glm::dvec2 integrate_brdf(double n_dot_v, double roughness, Masking masking);

}  // namespace kiln::test
