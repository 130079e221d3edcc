#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

#include "kiln/ibl/reproject.hpp"
#include "kiln/ibl/source.hpp"
#include "kiln/ibl/spread.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/lighting.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using enum Projection;

glm::dvec3 by_direction(const glm::dvec3& direction) { return 1.0 + direction; }
glm::dvec3 gray(const glm::dvec3& /*direction*/) { return glm::dvec3(0.5); }

}  // namespace

TEST_CASE("reproject: every pairing of projections and frames keeps directions") {
  const glm::dmat3 mirrored = turn_about_y(-70) * glm::dmat3({-1, 0, 0}, {0, 1, 0}, {0, 0, 1});
  const Projection from = GENERATE(cube, equirect);
  const Projection to = GENERATE(cube, equirect);
  const Environment source =
      make_environment(SphereGrid::of(from, 200, turn_about_y(33)), by_direction);
  on_every_target([&] {
    // A turn by half a source texel would be 0.005.
    CHECK(distance_from_mean(reproject(source, SphereGrid::of(to, 45, mirrored)), by_direction) <
          0.004);
    CHECK(distance_from_mean(reproject(source, SphereGrid::of(to, 40)), by_direction) < 0.004);
  });
}

TEST_CASE("reproject: a sun of one texel keeps its flux wherever it lies") {
  const Projection from = GENERATE(cube, equirect);
  const Projection to = GENERATE(cube, equirect);
  const auto [source_size, size] =
      GENERATE(std::pair{400, 64}, std::pair{16, 101}, std::pair{96, 3});
  const SphereGrid grid = SphereGrid::of(from, source_size, turn_about_y(size == 64 ? 0 : 17));
  const int last = source_size - 1;
  // Poles, the seam, a cube's edges and corners; one in each channel.
  const std::array<std::array<Texel, 3>, 2> suns{
      {{{{0, 0, 0}, {0, grid.width - 1, last / 2}, {0, grid.width / 8, last * 3 / 10}}},
       {{{0, last / 3, last},
         {0, grid.width / 2, last / 4},
         {grid.face_count() / 2, last / 2, 1}}}}};
  for (const std::array<Texel, 3>& places : suns) {
    Environment source = Environment::black(grid);
    for (int c = 0; c < 3; ++c) source[places[c]][c] = 1e6F;
    CAPTURE(from, to, source_size, size);
    CHECK(flux_error(reproject(source, SphereGrid::of(to, size)), source) < 0.001);
  }
}

TEST_CASE("reproject: even light stays even and a grid onto itself is a copy") {
  const Projection projection = GENERATE(cube, equirect);
  Environment source = make_environment(SphereGrid::of(projection, 50), gray);
  on_every_target([&] {
    CHECK(distance_from(reproject(source, SphereGrid::of(cube, 77)), gray) == 0);
    CHECK(distance_from(reproject(source, SphereGrid::of(equirect, 1)), gray) == 0);
  });
  source[{0, 49, 13}] = glm::vec3(1e7F);
  on_every_target([&] { CHECK((reproject(source, source.grid).faces == source.faces)); });
}

TEST_CASE("sphere: a value out of range is found in any channel of any texel") {
  const float wrong = GENERATE(-1e-30F, 2.001F, std::numeric_limits<float>::quiet_NaN());
  const SphereGrid grid = SphereGrid::of(cube, 7);
  for_each_texel(grid, [&](const Texel& at) {
    Environment sky = Environment::black(grid);
    sky[at] = glm::vec3(2);
    CHECK(texels_outside(sky, 2).empty());
    sky[at][(at.x + at.y) % 3] = wrong;
    const std::vector<Texel> found = texels_outside(sky, 2);
    REQUIRE(found.size() == 1);
    CHECK(&sky[found[0]] == &sky[at]);
  });
}

TEST_CASE("sphere: sampling is continuous over edges and the seam") {
  const Environment source =
      make_environment(SphereGrid::of(GENERATE(cube, equirect), 64), by_direction);
  for (const glm::dvec3& direction : {glm::dvec3(1, 1, 1), {-1, 0, 0}, {0, 1, 0}, {-1, 0.3, 1}}) {
    const glm::dvec3 unit = glm::normalize(direction);
    CHECK(glm::distance(glm::dvec3(source.sample(unit)), by_direction(unit)) < 0.004);
  }
}

TEST_CASE("spread: what passes the limit goes to the neighbours and keeps its flux") {
  const SphereGrid grid = SphereGrid::of(GENERATE(cube, equirect), 32);
  Environment source = make_environment(grid, gray);
  source[{0, 0, 0}] = {3e4F, 900, 1};
  source[{0, 0, 15}] = {4e3F, 4e3F, 4e3F};
  source[{0, 2, 15}] = {1e3F, 0, 1e3F};
  Environment spread = source;
  const Overflow overflow = spread_excess(spread, 100);
  CHECK(overflow.texels == 3);
  CHECK_FALSE(overflow.lost);
  CHECK(flux_error(spread, source) < 1e-5);
  CHECK(spread_excess(spread, 100).texels == 0);
  CHECK(spread[grid.wrapped({0, -1, 15})].g == 100);
  CHECK(spread[{0, 20, 25}] == glm::vec3(0.5F));

  CHECK(spread_excess(source, 0.6F).lost);
  CHECK(source[{0, 20, 25}].r == 0.6F);
}

TEST_CASE("source: faults are counted by texel and repaired") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Environment source = make_environment(SphereGrid::of(equirect, 8), gray);
  source[{0, 0, 0}] = glm::vec3(std::nanf(""));
  source[{0, 5, 5}] = {infinity, -infinity, 2};
  source[{0, 9, 2}] = {-1, -1, 7};
  source[{0, 9, 3}].g = -1e-6F;
  const RadianceRepairs repairs = repair_radiance(source);
  CHECK(std::array{repairs.nan, repairs.infinite, repairs.negative} ==
        std::array<size_t, 3>{1, 1, 2});
  CHECK(source[{0, 0, 0}] == glm::vec3(0.5F));
  CHECK(source[{0, 5, 5}] == glm::vec3(7, 0, 2));
  CHECK(source[{0, 9, 2}] == glm::vec3(0, 0, 7));
}

TEST_CASE("source: crosses and strips unfold to the same cube") {
  constexpr int side = 4;
  const Environment expected = make_environment(SphereGrid::of(cube, side), by_direction);
  // Each digit is a face, and 6 is -Z upside down.
  const std::vector<std::string> net = GENERATE(
      std::vector<std::string>{".2..", "1405", ".3.."},
      std::vector<std::string>{".2.", "140", ".3.", ".6."}, std::vector<std::string>{"012345"},
      std::vector<std::string>{"0", "1", "2", "3", "4", "5"});
  const auto value = [&](int x, int y, int c) -> double {
    const char face = net[y / side][x / side];
    if (face == '.') return -1;
    if (face == '6') return expected[{5, side - 1 - x % side, side - 1 - y % side}][c];
    return expected[{face - '0', x % side, y % side}][c];
  };
  const Image picture = make_image(side * static_cast<int>(net[0].size()),
                                   side * static_cast<int>(net.size()), radiance_layout, value);
  CHECK((unfold_environment(Texture(picture)).environment.faces == expected.faces));
}

}  // namespace kiln::test
