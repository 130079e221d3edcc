#include "kiln/tests/support/lighting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>
#include <numbers>
#include <utility>

#include "kiln/core/convert.hpp"

namespace kiln::test {
namespace {

using std::numbers::pi;

/// The direction at a place in a texel, and the texel's solid angle at the density there.
BruteForce::Point point_in(const SphereGrid& grid, const Texel& at, double across, double down) {
  const double u = (at.x + across) / grid.width;
  const double v = (at.y + down) / grid.height;
  const double texels = static_cast<double>(grid.width) * grid.height;
  if (!grid.is_cube()) {
    const double ring = std::sin(pi * v);
    const double azimuth = 2 * pi * (u - 0.5);
    return {grid.frame *
                glm::dvec3(ring * std::cos(azimuth), std::cos(pi * v), ring * std::sin(azimuth)),
            ring * 2 * pi * pi / texels};
  }
  const double s = 2 * u - 1;
  const double t = 2 * v - 1;
  const std::array<glm::dvec3, 6> faces{
      {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}};
  const double length = glm::length(faces[at.face]);
  return {grid.frame * faces[at.face] / length, 4 / (texels * length * length * length)};
}

glm::dvec3 centre_of(const SphereGrid& grid, const Texel& at) {
  return point_in(grid, at, 0.5, 0.5).direction;
}

/// Two-point Gauss quadrature each way, on `parts` by `parts` pieces of the texel.
template <class Visit>
void for_each_point(const SphereGrid& grid, const Texel& at, int parts, Visit visit) {
  const auto node = [&](int i) {
    const int piece = i / 2;
    return (piece + 0.5 + (i % 2 - 0.5) / std::numbers::sqrt3) / parts;
  };
  for (int j = 0; j < 2 * parts; ++j) {
    for (int i = 0; i < 2 * parts; ++i) {
      const BruteForce::Point point = point_in(grid, at, node(i), node(j));
      visit(BruteForce::Point{point.direction, point.solid_angle / (4 * parts * parts)});
    }
  }
}

double brightness_of(const glm::dvec3& color) { return color.r + color.g + color.b; }

double ggx(double n_dot_h_squared, double alpha) {
  const double root = 1 + n_dot_h_squared * (alpha * alpha - 1);
  return alpha * alpha / (pi * root * root);
}

double largest_distance(const Environment& environment,
                        const std::function<glm::dvec3(const Texel&)>& expected) {
  double largest = 0;
  for_each_texel(environment.grid, [&](const Texel& at) {
    const double distance = glm::distance(glm::dvec3(environment[at]), expected(at));
    if (std::isnan(distance) || distance > largest) largest = distance;
  });
  return largest;
}

std::vector<Texel> pick_probes(const Environment& level, size_t count) {
  using Ranked = std::vector<std::pair<double, Texel>>;
  Ranked by_brightness;
  Ranked by_steepness;
  for_each_texel(level.grid, [&](const Texel& at) {
    const double own = brightness_of(level[at]);
    const double around = brightness_of(level[level.grid.wrapped({at.face, at.x + 1, at.y + 1})]);
    by_brightness.emplace_back(-own, at);
    by_steepness.emplace_back(own / (around + 1e-30), at);
  });
  std::ranges::sort(by_brightness, {}, &Ranked::value_type::first);
  std::ranges::sort(by_steepness, {}, &Ranked::value_type::first);
  const size_t last = by_brightness.size() - 1;
  const size_t each = count / 4;
  std::vector<Texel> probes;
  for (size_t i = 0; i < each; ++i) {
    // Dense at the top of each ranking, and ever sparser below.
    const auto rank = static_cast<size_t>(std::pow(last + 1, static_cast<double>(i) / each)) - 1;
    probes.push_back(by_brightness[std::min(rank + i, last)].second);
    probes.push_back(by_steepness[std::min(rank + i, last)].second);
    probes.push_back(by_brightness[last * (2 * i + 1) / (2 * each)].second);
    probes.push_back(by_brightness[last * (i + 1) / each].second);
  }
  return probes;
}

}  // namespace

Environment make_environment(const SphereGrid& grid,
                             const std::function<glm::dvec3(const glm::dvec3&)>& radiance) {
  Environment environment = Environment::black(grid);
  for_each_texel(grid, [&](const Texel& at) { environment[at] = radiance(centre_of(grid, at)); });
  return environment;
}

Environment environment_of(const Image& equirect) { return environment_of(Texture(equirect)); }

Environment environment_of(const Texture& texture, size_t level) {
  const Texture::Level& faces = texture.levels.at(level);
  Environment environment{{texture.shape == Shape::cube ? Projection::cube : Projection::equirect,
                           faces[0].width(), faces[0].height()}};
  for (const Image& face : faces) environment.faces.push_back(convert(face, radiance_layout));
  return environment;
}

glm::dvec3 flux_of(const Environment& environment) {
  const int parts = divide_up(16, environment.grid.height);
  glm::dvec3 flux(0);
  for_each_texel(environment.grid, [&](const Texel& at) {
    if (environment[at] == glm::vec3(0)) return;
    for_each_point(environment.grid, at, parts, [&](const BruteForce::Point& point) {
      flux += glm::dvec3(environment[at]) * point.solid_angle;
    });
  });
  return flux;
}

double flux_error(const Environment& result, const Environment& source) {
  const glm::dvec3 ratio = flux_of(result) / flux_of(source);
  return std::max({std::abs(ratio.r - 1), std::abs(ratio.g - 1), std::abs(ratio.b - 1)});
}

double distance_from(const Environment& environment,
                     const std::function<glm::dvec3(const glm::dvec3&)>& radiance) {
  return largest_distance(
      environment, [&](const Texel& at) { return radiance(centre_of(environment.grid, at)); });
}

double distance_from_mean(const Environment& environment,
                          const std::function<glm::dvec3(const glm::dvec3&)>& radiance) {
  return largest_distance(environment, [&](const Texel& at) {
    glm::dvec3 sum(0);
    double solid_angle = 0;
    for_each_point(environment.grid, at, 1, [&](const BruteForce::Point& point) {
      sum += radiance(point.direction) * point.solid_angle;
      solid_angle += point.solid_angle;
    });
    return sum / solid_angle;
  });
}

BruteForce::BruteForce(const Environment& source)
    : source_(source), mean_(brightness_of(flux_of(source)) / (4 * pi)) {
  for_each_texel(source.grid, [&](const Texel& at) {
    for_each_point(source.grid, at, 1, [&](const Point& point) { points_.push_back(point); });
  });
}

glm::dvec3 BruteForce::at(const glm::dvec3& normal, double roughness) const {
  const double alpha = roughness * roughness;
  const double texel = source_.grid.texel_angle();
  const auto weight_of = [&](const Point& point) {
    const double cosine = glm::dot(normal, point.direction);
    return cosine > 0 ? ggx((1 + cosine) / 2, alpha) * cosine * point.solid_angle : 0;
  };
  glm::dvec3 sum(0);
  double total = 0;
  const Point* points = points_.data();
  for_each_texel(source_.grid, [&](const Texel& at) {
    const Point* own = std::exchange(points, points + 4);
    const double cosine = glm::dot(normal, own[0].direction + own[3].direction) / 2;
    if (cosine < -0.75 * texel) return;
    // Four points are too few near a sharp peak, and for a light that the horizon cuts.
    const bool on_peak = 4 * alpha * alpha + 2 * (1 - cosine) < 50 * texel * texel;
    const bool on_horizon = cosine < 0.75 * texel && brightness_of(source_[at]) > 4 * mean_;
    double weight = 0;
    if (on_peak || on_horizon) {
      const int parts = 2 + static_cast<int>(texel * std::max(3 / alpha, on_horizon ? 400.0 : 0));
      for_each_point(source_.grid, at, parts,
                     [&](const Point& point) { weight += weight_of(point); });
    } else {
      for (int i = 0; i < 4; ++i) weight += weight_of(own[i]);
    }
    sum += glm::dvec3(source_[at]) * weight;
    total += weight;
  });
  return sum / total;
}

LobeError BruteForce::error_of(const Environment& level, double roughness, size_t probes) const {
  bool sound = true;
  for_each_texel(level.grid, [&](const Texel& texel) {
    for (int c = 0; c < 3; ++c) sound &= level[texel][c] >= 0 && std::isfinite(level[texel][c]);
  });
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!sound) return {infinity, infinity};

  LobeError error;
  double squares = 0;
  for (const Texel& texel : pick_probes(level, probes)) {
    const glm::dvec3 expected = at(centre_of(level.grid, texel), roughness);
    const double distance = glm::distance(glm::dvec3(level[texel]), expected);
    if (distance > 0) error.worst = std::max(error.worst, distance / glm::length(expected));
    error.rms += distance * distance;
    squares += glm::dot(expected, expected);
  }
  error.rms = std::sqrt(error.rms / squares);
  return error;
}

glm::dvec2 integrate_brdf(double n_dot_v, double roughness, Masking masking) {
  constexpr int steps = 600;
  const double alpha = roughness * roughness;
  const glm::dvec3 view(std::sqrt(1 - n_dot_v * n_dot_v), 0, n_dot_v);
  const auto lambda = [&](double c) {
    return (std::sqrt(1 + alpha * alpha * (1 / (c * c) - 1)) - 1) / 2;
  };
  const auto schlick = [&](double c) { return c / (c * (1 - alpha / 2) + alpha / 2); };
  glm::dvec2 sum(0);
  for (int i = 0; i < steps; ++i) {
    const double polar = (i + 0.5) / steps * pi / 2;
    const double n_dot_l = std::cos(polar);
    const double ring = std::sin(polar);
    const double unmasked = masking == Masking::schlick
                                ? schlick(n_dot_l) * schlick(n_dot_v)
                                : 1 / (1 + lambda(n_dot_l) + lambda(n_dot_v));
    for (int j = 0; j < steps; ++j) {
      const double azimuth = (j + 0.5) / steps * pi;
      const glm::dvec3 half = glm::normalize(
          view + glm::dvec3(ring * std::cos(azimuth), ring * std::sin(azimuth), n_dot_l));
      const double fresnel = std::pow(1 - glm::dot(view, half), 5);
      sum += glm::dvec2(1 - fresnel, fresnel) * ggx(half.z * half.z, alpha) * unmasked * ring;
    }
  }
  return sum * pi * pi / (4 * n_dot_v * steps * steps);
}

}  // namespace kiln::test
