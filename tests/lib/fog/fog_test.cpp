#include "kiln/runtime/fog.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/fog/volume.hpp"
#include "kiln/tests/support/fog_reference.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace fog;

Texture::Level bake(const NoiseSettings& noise, const Shaping& shaping, Int3 size,
                    Sample sample = Sample::u8) {
  return bake_volume(noise, shaping, size, sample).levels.at(0);
}

}  // namespace

TEST_CASE("fog: every noise equals its direct evaluation there and one period on") {
  NoiseSettings settings = GENERATE(
      NoiseSettings{Noise::perlin},
      NoiseSettings{.noise = Noise::perlin, .fractal = Fractal::ridged},
      NoiseSettings{Noise::value}, NoiseSettings{Noise::worley, Distance::f1, Fractal::billow},
      NoiseSettings{Noise::worley, Distance::f2},
      NoiseSettings{Noise::worley, Distance::f2_minus_f1}, NoiseSettings{Noise::perlin_worley});
  settings.cells = {3, 1, 2};
  settings.lacunarity = 1.7F;
  settings.seed = 7;
  settings.warp = GENERATE(0.0F, 0.8F);
  const Int3 size{37, 9, 10};
  REQUIRE(plan_octaves(settings, size).size() == 4);
  on_every_target([&] { CHECK(field_error(settings, size, {0, 0, 0}) < 2e-5); });
  for (const auto& period :
       {std::array{1.0, 0.0, 0.0}, std::array{0.0, -1.0, 0.0}, std::array{0.0, 0.0, 1.0}}) {
    CHECK(field_error(settings, size, period) < 2e-5);
  }
  CHECK(field_error(settings, size, {0.5, 0, 0}) > 0.1);
}

TEST_CASE("fog: thin volumes and a cell for every voxel are sampled rightly too") {
  for (const Noise noise : {Noise::perlin, Noise::worley}) {
    CHECK(field_error({noise}, {1, 40, 1}, {}) < 2e-5);
    CHECK(field_error({.noise = noise, .cells = {17, 30, 5}, .octaves = 1}, {17, 6, 5}, {}) < 2e-5);
  }
}

TEST_CASE("fog: octaves have whole cells and stop at the voxels") {
  const auto cells = [](const NoiseSettings& settings, Int3 size) {
    std::vector<int> counts;
    for (const Octave& octave : plan_octaves(settings, size))
      counts.push_back(octave.lattice.cells[0]);
    return counts;
  };
  CHECK(cells({.lacunarity = 1.6F}, {64, 64, 64}) == std::vector{4, 6, 10, 16});
  CHECK(cells({.octaves = 9}, {64, 64, 1}) == std::vector{4, 8, 16, 32, 64});
  CHECK(cells({}, {64, 9, 64}) == std::vector{4, 8});
  CHECK(cells({}, {2, 2, 2}) == std::vector{4});
  CHECK(plan_octaves({.gain = 0.25F}, {64, 64, 64}).at(2).amplitude == 0.0625F);
}

TEST_CASE("fog: Perlin noise has no seam or ridge or weak plane or favoured direction") {
  constexpr uint32_t seeds = 16;
  std::array<std::array<double, 64>, 3> pooled{};
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    const VolumeQuality quality = measure_quality(bake({.seed = seed}, {}, {64, 64, 64}));
    CHECK(quality.lowest_seam >= 0.85);
    CHECK(quality.highest_seam <= 1.15);
    CHECK(quality.ridge <= 1.3);
    CHECK(quality.axis_bias <= 1.06);
    CHECK(quality.diagonal_bias <= 1.08);
    for (size_t i = 0; i < 3 * 64; ++i)
      pooled[i / 64][i % 64] += quality.plane_variance[i / 64][i % 64];
  }
  for (auto& planes : pooled) {
    std::ranges::sort(planes);
    CHECK(std::sqrt(planes[0] / planes[32]) >= 0.93);
  }
}

TEST_CASE("fog: shaping before the rounding leaves no band") {
  const Shaping shaping = GENERATE(Shaping{}, Shaping{.coverage = 0.3F, .contrast = 5});
  for (uint32_t seed = 0; seed < 3; ++seed) {
    CHECK(std::ranges::count(histogram_of(bake({.seed = seed}, shaping, {128, 128, 128})), 0) == 0);
  }
}

TEST_CASE("fog: coverage is the share denser than one half") {
  const float coverage = GENERATE(0.0F, 0.05F, 0.4F, 0.9F, 1.0F);
  const Int3 size = GENERATE(Int3{64, 64, 64}, Int3{150, 100, 90}, Int3{2048, 1, 1});
  uint32_t seed = 0;
  for (const Noise noise : {Noise::perlin, Noise::value, Noise::worley, Noise::perlin_worley}) {
    const Shaping shaping{.invert = ++seed % 2 == 0, .coverage = coverage};
    CHECK(share_above_half(bake({.noise = noise, .seed = seed}, shaping, size)) ==
          Approx(coverage).margin(0.005));
  }
}

TEST_CASE("fog: coverage holds for lattices as fine as the voxels") {
  for (const int cells : {47, 55, 61}) {
    const NoiseSettings noise{.noise = Noise::value, .cells = {cells, 4, 4}, .octaves = 1};
    CHECK(share_above_half(bake(noise, {.coverage = 0.2F}, {128, 80, 80})) ==
          Approx(0.2).margin(0.001));
  }
}

TEST_CASE("fog: strength and inversion and contrast act on the same density") {
  const auto slice = [](const Shaping& shaping) {
    return bake({}, shaping, {32, 32, 32}, Sample::f32).at(5);
  };
  const Image plain = slice({});
  const auto mapped = [&](auto map) {
    return make_image(32, 32, plain.layout(),
                      [&](int x, int y, int) { return map(double{plain.value(x, y, 0)}); });
  };
  CHECK(max_difference(slice({.strength = 0}), mapped([](double) { return 1.0; })) == 0);
  CHECK(max_difference(slice({.strength = 0.25F}),
                       mapped([](double d) { return 0.75 + 0.25 * d; })) < 1e-6);
  CHECK(max_difference(slice({.invert = true}), mapped([](double d) { return 1 - d; })) < 1e-6);
  CHECK(max_difference(slice({.contrast = 3}),
                       mapped([](double d) { return std::clamp(3 * d - 1, 0.0, 1.0); })) < 1e-5);
}

TEST_CASE("fog: the picture is the same at any resolution and another for another seed") {
  const NoiseSettings noise{
      .noise = GENERATE(Noise::perlin, Noise::worley), .octaves = 3, .warp = GENERATE(0.0F, 0.5F)};
  const Image coarse = bake(noise, {}, {48, 40, 44}).at(7);
  // Every third centre of the fine grid is one of the coarse grid's.
  const Image fine = bake(noise, {}, {144, 120, 132}).at(22);
  const Image picked = make_image(48, 40, fine.layout(), [&](int x, int y, int) {
    return fine.value(3 * x + 1, 3 * y + 1, 0);
  });
  CHECK(max_difference(coarse, picked) < 1.5 / 255);
  CHECK(rms_difference(coarse, picked) < 0.1 / 255);
  NoiseSettings other = noise;
  other.seed = 1;
  CHECK(rms_difference(coarse, bake(other, {}, {48, 40, 44}).at(7)) > 0.1);
}

TEST_CASE("fog: the runtime samples as a GPU does and places the map in the world") {
  const auto voxel = [](int x, int y, int z) { return static_cast<float>(x + 4 * y + 8 * z) / 16; };
  const std::array size{4, 2, 2};
  CHECK(sample_wrapped(voxel, size, {0.625F, 0.75F, 0.25F}) == voxel(2, 1, 0));
  CHECK(sample_wrapped(voxel, size, {-3, 0.25F, 0.5F}) == Approx((1.5 + 4) / 16));
  const Placement placement{0.5F, {100, 0, -8}, 8};
  CHECK(density_factor(voxel, size, placement, {105, 6 + 8, -6}) ==
        Approx(0.5 + 0.5 * voxel(2, 1, 0)));
  CHECK(density_factor(voxel, size, {.strength = 0}, {1, 2, 3}) == 1);
}

}  // namespace kiln::test
