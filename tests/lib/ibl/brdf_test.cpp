#include "kiln/ibl/brdf.hpp"

#include <cmath>

#include "kiln/runtime/shading.hpp"
#include "kiln/tests/support/lighting.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using shading::Direction;
using shading::Rgb;

/// Shows in its result what `shade` looked up: red is mirrored light, and green diffuse.
struct Probe {
  Rgb radiance(const Direction& mirrored, float /*roughness*/) const {
    return {2 + mirrored[0], 0, 1};
  }
  Rgb irradiance(const Direction& normal) const { return {0, 2 + normal[2], 1}; }
  shading::SplitSum table(float n_dot_v, float /*roughness*/) const {
    const float bias = std::pow(1 - n_dot_v, 5.0F);
    return {1 - bias, bias};
  }
};

}  // namespace

TEST_CASE("brdf: the table matches a sum over the light's directions") {
  const Masking masking = GENERATE(Masking::correlated, Masking::schlick);
  for (const auto& [x, y] : {std::pair{0, 19}, {2, 7}, {10, 10}, {19, 5}, {6, 15}}) {
    CAPTURE(x, y);
    const glm::dvec2 expected = integrate_brdf((x + 0.5) / 20, (y + 0.5) / 20, masking);
    on_every_target([&] {
      const Image table = brdf_table(20, {.masking = masking});
      CHECK(table.value(x, y, 0) == Approx(expected.x).margin(2e-4));
      CHECK(table.value(x, y, 1) == Approx(expected.y).margin(2e-4));
    });
  }
}

TEST_CASE("brdf: the first and last rows approach their closed forms") {
  constexpr int size = 500;
  const Image table = brdf_table(size);
  for (int x = 10; x < size; x += 35) {
    const double m = (x + 0.5) / size;
    CHECK(table.value(x, 0, 1) == Approx(std::pow(1 - m, 5)).margin(1e-4));
    CHECK(table.value(x, 0, 0) + table.value(x, 0, 1) == Approx(1).margin(1e-4));
    // The last row is a thousandth short of roughness 1.
    CHECK(table.value(x, size - 1, 0) + table.value(x, size - 1, 1) ==
          Approx(1 - m * std::log(1 + 1 / m)).margin(0.0015));
  }
}

TEST_CASE("brdf: the other layout and the other axes hold the same data") {
  const Image plain = brdf_table(9);
  const Image other = brdf_table(9, {.layout = TableLayout::multiscatter, .transposed = true});
  const auto read =
      shading::SplitSum::from_multiscatter(other.value(7, 2, 0), other.value(7, 2, 1));
  CHECK(read.scale == Approx(plain.value(2, 7, 0)));
  CHECK(read.bias == plain.value(2, 7, 1));
}

TEST_CASE("shading: a non-metal mirrors 4 percent head on and scatters the rest") {
  const Rgb white = shading::shade({{1, 1, 1}, 0, 0}, {0, 0, 1}, {0, 0, 1}, Probe());
  CHECK(white[0] == Approx(0.04 * 2));
  CHECK(white[1] == Approx(0.96 * 3));
  CHECK(shading::shade({{0, 0, 0}, 0, 0}, {0, 0, 1}, {0, 0, 1}, Probe())[2] == Approx(0.04));
}

TEST_CASE("shading: Fresnel counts once and both sides of a surface shade alike") {
  const Direction view{0.96F, 0, 0.28F};
  const shading::Material metal{{0.5F, 0.5F, 0.5F}, 1, 0};
  const double fresnel = 0.5 + 0.5 * std::pow(0.72, 5);
  CHECK(shading::shade(metal, {0, 0, 1}, view, Probe())[0] == Approx(fresnel * (2 - 0.96)));
  CHECK(shading::shade(metal, {0, 0, 1}, view, Probe())[1] == 0);
  const shading::Material mixed{{0.9F, 0.5F, 0.2F}, 0.3F, 0};
  CHECK(shading::shade(mixed, {0, 0, -1}, view, Probe()) ==
        shading::shade(mixed, {0, 0, 1}, view, Probe()));
}

}  // namespace kiln::test
