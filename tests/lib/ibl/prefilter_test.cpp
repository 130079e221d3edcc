#include "kiln/ibl/prefilter.hpp"

#include <numbers>

#include "kiln/core/parallel.hpp"
#include "kiln/ibl/harmonics.hpp"
#include "kiln/ibl/reproject.hpp"
#include "kiln/ibl/source.hpp"
#include "kiln/tests/samples/skies.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/lighting.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using enum Projection;

glm::dvec3 tinted(const glm::dvec3& direction) { return 1.0 + direction; }

/// One texel, a billion times as bright as the rest.
Environment lone_sun(const SphereGrid& grid, const Texel& at) {
  Environment sky = make_environment(grid, [](const glm::dvec3&) { return glm::dvec3(0.01); });
  sky[at] = {1e7F, 8e6F, 5e6F};
  return sky;
}

struct Level {
  SphereGrid grid;
  double roughness;
};

std::vector<Level> chain_of(const SphereGrid& base, MipCurve curve, int count) {
  const std::vector<float> roughness = level_roughness(curve, count);
  std::vector<Level> levels;
  for (int i = 1; i < count; ++i) levels.push_back({base.mip(i), roughness[i]});
  return levels;
}

void check_levels(const Environment& source, const std::vector<Level>& levels, size_t probes) {
  const LightTree light(source);
  const BruteForce brute_force(source);
  for (const auto& [grid, roughness] : levels) {
    INFO("size " << grid.height << " at roughness " << roughness);
    const Environment level = prefilter(light, grid, roughness);
    CHECK(flux_error(level, source) < 0.005);
    if (lobe_is_narrow(grid, roughness)) continue;
    const LobeError error = brute_force.error_of(level, roughness, probes);
    CHECK(error.rms < 0.001);
    CHECK(error.worst < 0.01);
  }
}

}  // namespace

TEST_CASE("prefilter: the curves invert the shader's choice of mip") {
  for (const MipCurve curve : {MipCurve::linear, MipCurve::filament, MipCurve::godot}) {
    const std::vector<float> roughness = level_roughness(curve, 7);
    for (int level = 0; level < 7; ++level) {
      CHECK(shading::mip_for_roughness(curve, roughness[level], 7) == Approx(level).margin(1e-5));
    }
  }
  CHECK(level_roughness(MipCurve::filament, 5)[1] == Approx(0.134).margin(1e-3));
  CHECK(level_roughness(MipCurve::godot, 3) == std::vector{0.0F, 0.25F, 1.0F});
  CHECK(level_roughness(MipCurve::linear, 1) == std::vector{0.0F});
}

TEST_CASE("prefilter: the irradiance of 1 + direction is 1 + 2/3 normal at any scale") {
  const double scale = GENERATE(1e-25, 1.0, 1e38);
  const Environment source =
      make_environment(SphereGrid::of(equirect, 128, turn_about_y(40)),
                       [&](const glm::dvec3& d) { return tinted(d) * scale; });
  const Environment diffuse = prefilter(LightTree(source), SphereGrid::of(cube, 9), 1);
  CHECK(distance_from(diffuse, [&](const glm::dvec3& n) { return tinted(n * 2.0 / 3.0) * scale; }) <
        0.002 * scale);
}

TEST_CASE("prefilter: a sunny sky matches the brute-force sum on every target") {
  const Environment sky = environment_of(samples::sunny_sky(256));
  on_every_target(
      [&] { check_levels(sky, chain_of(SphereGrid::of(cube, 64), MipCurve::filament, 4), 48); });
}

TEST_CASE("prefilter: every target gives the same bits") {
  const Environment sky = GENERATE(environment_of(samples::sunny_sky(256)),
                                   lone_sun(SphereGrid::of(equirect, 256), {0, 77, 41}));
  const LightTree light(sky);
  const double roughness = GENERATE(0.0, 0.2, 0.4);
  CAPTURE(roughness);
  const SphereGrid grid = SphereGrid::of(cube, 72);
  const Environment expected = prefilter(light, grid, roughness);
  on_every_target([&] {
    const Environment level = prefilter(light, grid, roughness);
    int unequal = 0;
    for_each_texel(grid, [&](const Texel& at) { unequal += level[at] == expected[at] ? 0 : 1; });
    CHECK(unequal == 0);
  });
}

TEST_CASE("prefilter: large area lights match in the dark beside them too") {
  check_levels(environment_of(samples::studio(256)),
               chain_of(SphereGrid::of(cube, 256), MipCurve::linear, 6), 120);
}

TEST_CASE("prefilter: a chain down to one texel matches under a lone sun") {
  check_levels(lone_sun(SphereGrid::of(equirect, 128), {0, 77, 41}),
               chain_of(SphereGrid::of(cube, 256), MipCurve::linear, 9), 80);
}

TEST_CASE("prefilter: the sharpest level of a 1024 px cube matches") {
  check_levels(environment_of(samples::sunny_sky(512)),
               {chain_of(SphereGrid::of(cube, 1024), MipCurve::linear, 8).front()}, 80);
}

TEST_CASE("prefilter: the Godot curve's first lobe is averaged and the rest match") {
  const std::vector<Level> levels = chain_of(SphereGrid::of(cube, 256), MipCurve::godot, 6);
  CHECK(lobe_is_narrow(levels[0].grid, levels[0].roughness));
  CHECK_FALSE(lobe_is_narrow(levels[1].grid, levels[1].roughness));
  check_levels(lone_sun(SphereGrid::of(equirect, 128), {0, 200, 50}), levels, 60);
}

TEST_CASE("prefilter: an averaged level keeps the tail of its lobe") {
  const Environment sky = lone_sun(SphereGrid::of(equirect, 64), {0, 64, 30});
  const SphereGrid grid = SphereGrid::of(cube, 64);
  const Environment level = prefilter(LightTree(sky), grid, 0.05);
  const Texel aside{0, 52, 32};
  CHECK(level[aside].r == Approx(BruteForce(sky).at(grid.centre(aside), 0.05).r).epsilon(0.03));
}

TEST_CASE("prefilter: cube sources match across corners and as equirects") {
  const Environment corner = lone_sun(SphereGrid::of(cube, 48, turn_about_y(25)), {2, 0, 47});
  check_levels(corner, chain_of(SphereGrid::of(cube, 64), MipCurve::linear, 4), 80);
  const Environment studio =
      reproject(environment_of(samples::studio(256)), SphereGrid::of(cube, 40));
  check_levels(studio, chain_of(SphereGrid::of(equirect, 256), MipCurve::linear, 4), 60);
}

TEST_CASE("prefilter: a sharp level of an odd size matches with any number of threads") {
  // Neither side is a multiple of a packet, and both pass a tile.
  const SphereGrid grid = GENERATE(SphereGrid::of(cube, 70), SphereGrid::of(equirect, 101));
  const Environment sky = lone_sun(SphereGrid::of(equirect, 64, turn_about_y(20)), {0, 40, 9});
  const LightTree light(sky);
  const Environment level = prefilter(light, grid, 0.16);
  with_threads(1, [&] { CHECK((prefilter(light, grid, 0.16).faces == level.faces)); });
  const LobeError error = BruteForce(sky).error_of(level, 0.16, 80);
  CHECK(error.rms < 0.001);
  CHECK(error.worst < 0.01);
}

TEST_CASE("prefilter: texels are patches so that a tiny source shows no dots") {
  check_levels(environment_of(noise_image(8, 4, radiance_layout)),
               chain_of(SphereGrid::of(cube, 128), MipCurve::linear, 5), 100);
}

TEST_CASE("prefilter: black stays black") {
  Environment sky = Environment::black(SphereGrid::of(equirect, 16));
  const SphereGrid grid = SphereGrid::of(cube, 33);
  CHECK(flux_of(prefilter(LightTree(sky), grid, 0.5)) == glm::dvec3(0));
  CHECK(irradiance_harmonics(LightTree(sky)).coefficients == shading::Harmonics{});
  sky[{0, 3, 0}] = glm::vec3(100);
  const Environment lit = prefilter(LightTree(sky), grid, 0.5);
  CHECK(lit[{3, 16, 16}] == glm::vec3(0));
  CHECK(flux_error(lit, sky) < 0.005);
}

TEST_CASE("prefilter: real environments match the brute-force sum") {
  REQUIRE_CORPUS();
  const char* name = GENERATE("rooitou_park_1k.hdr", "st_fagans_interior_1k.hdr", "night.exr");
  CAPTURE(name);
  Environment source = environment_of(load_image(corpus() / "environments" / name));
  repair_radiance(source);
  const SphereGrid base = SphereGrid::of(cube, 256);
  CHECK(flux_error(reproject(source, base), source) < 0.001);
  check_levels(source, chain_of(base, MipCurve::linear, 6), 24);
}

TEST_CASE("harmonics: each band is scaled as irradiance scales it") {
  const auto band_2 = [](const glm::dvec3& d) {
    return glm::dvec3(d.x * d.y + 0.3 * d.y * d.z, d.z * d.x - 0.2 * (d.x * d.x - d.y * d.y),
                      0.4 * (3 * d.z * d.z - 1));
  };
  const SphereGrid grid = SphereGrid::of(GENERATE(cube, equirect), 96, turn_about_y(50));
  const Environment source =
      make_environment(grid, [&](const glm::dvec3& d) { return 1.0 + tinted(d) + band_2(d); });
  const IrradianceHarmonics harmonics = irradiance_harmonics(LightTree(source));
  CHECK(harmonics.window == 1);
  const shading::Harmonics expected{{{2, 2, 2},
                                     {0, 2 / 3.0F, 0},
                                     {0, 0, 2 / 3.0F},
                                     {2 / 3.0F, 0, 0},
                                     {0.25F, 0, 0},
                                     {0.075F, 0, 0},
                                     {0, 0, 0.1F},
                                     {0, 0.25F, 0},
                                     {0, -0.05F, 0}}};
  for (size_t i = 0; i < 27; ++i) {
    CAPTURE(i);
    CHECK(harmonics.coefficients[i / 3][i % 3] == Approx(expected[i / 3][i % 3]).margin(3e-4));
  }
}

TEST_CASE("harmonics: a lone sun is windowed just until nothing is negative") {
  const Environment sky = lone_sun(SphereGrid::of(equirect, 64), {0, 20, GENERATE(0, 19, 32)});
  const IrradianceHarmonics harmonics = irradiance_harmonics(LightTree(sky));
  const SphereGrid probes = SphereGrid::of(cube, 48);
  float least = 1e30F;
  for_each_texel(probes, [&](const Texel& at) {
    const glm::vec3 n = probes.centre(at);
    least = std::min(least, shading::irradiance_from(harmonics.coefficients, {n.x, n.y, n.z})[0]);
  });
  const float mean = harmonics.coefficients[0][0];
  CHECK(mean == Approx(flux_of(sky).r / (4 * std::numbers::pi)).epsilon(1e-4));
  CHECK(least >= 0);
  CHECK(least < 0.001F * mean);
}

}  // namespace kiln::test
