#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/support/lighting.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

constexpr int side = 8;

/// In BGRA8888, with a fifth as alpha. A texel's colour is (1 + its direction) / 2.
Bytes compass_vtf(int faces) {
  const SphereGrid grid = SphereGrid::of(Projection::cube, side);
  const samples::VtfVariant variant{.format = 12, .width = side, .height = side, .faces = faces};
  return samples::vtf_texture(variant, [&](int, int, int face) {
    Bytes bytes;
    for (int i = 0; i < side * side; ++i) {
      const glm::u8vec3 color = 128.0 + 127.5 * grid.centre({face % 6, i % side, i / side});
      bytes.insert(bytes.end(), {color.b, color.g, color.r, 51});
    }
    return bytes;
  });
}

/// The mean step between neighbours across the cube's edges, over that within its faces.
double seam_ratio(const Environment& cube) {
  std::array<double, 2> sums{};
  std::array<double, 2> counts{};
  for_each_texel(cube.grid, [&](const Texel& at) {
    const Texel next = cube.grid.wrapped({at.face, at.x + 1, at.y});
    const size_t kind = next.face == at.face ? 0 : 1;
    sums[kind] += distance(sqrt(cube[at]), sqrt(cube[next]));
    ++counts[kind];
  });
  return sums[1] / counts[1] / (sums[0] / counts[0]);
}

}  // namespace

TEST_CASE("env: --up z turns a map's cube into the world's axes, under any preset") {
  const Sandbox box;
  box.write("c.hdr.vtf", compass_vtf(GENERATE(6, 7)));
  const bool mirrors = GENERATE(false, true);
  box.must_run(std::string("kiln-env c.hdr.vtf --up z --size 8 -o a.ktx2 --preset ") +
               (mirrors ? "three" : "gltf"));
  const Environment cube = environment_of(box.texture("a.ktx2").texture);
  for_each_texel(cube.grid, [&](const Texel& at) {
    const glm::vec3 world = glm::vec3(cube.grid.centre(at)) * glm::vec3(mirrors ? -1 : 1, 1, 1);
    const glm::vec3 in_map(world.x, -world.z, world.y);
    REQUIRE(distance(cube[at], (1.0F + in_map) / 2.0F * 16.0F / 5.0F) < 0.02F);
  });
}

TEST_CASE("env: the same bytes are sRGB under a plain name, in spite of the cache") {
  const Sandbox box;
  for (const char* name : {"c.hdr.vtf", "c.vtf"}) box.write(name, compass_vtf(6));
  box.must_run(
      "kiln-env c.hdr.vtf --size 8 -o a.ktx2 --cache store && kiln-env c.vtf --size 8 -o b.ktx2 "
      "--cache store");
  CHECK(environment_of(box.texture("a.ktx2").texture)[{0, 4, 4}].r > 3);
  CHECK(environment_of(box.texture("b.ktx2").texture)[{0, 4, 4}].r < 1);
}

TEST_CASE("env: a real map's cubemap has no seams, and its sky above") {
  REQUIRE_CORPUS();
  const Sandbox box;
  box.must_run(
      "kiln-env "
      "$CORPUS/source-games/valvebsp/maps/testmap.bsp/materials/maps/testmap/c0_384_96.hdr.vtf "
      "--up z --size 32 -o a.ktx2");
  const Environment cube = environment_of(box.texture("a.ktx2").texture);
  CHECK(seam_ratio(cube) < 1.5);
  const glm::vec3 above = cube.sample({0, 1, 0});
  const glm::vec3 below = cube.sample({0, -1, 0});
  CHECK(above.b / above.r > below.b / below.r);
}

}  // namespace kiln::test
