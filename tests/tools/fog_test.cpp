#include <array>
#include <set>

#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {

TEST_CASE("fog tool: every container holds the same voxels") {
  const Sandbox box;
  box.must_run(
      "for to in ktx2 dds ktx png raw; do kiln fog -o out --to $to --size 10x9x12 --octaves 2 || "
      "exit; done");
  const DecodedTexture volume = box.texture("out/fog.ktx2");
  CHECK(volume.pixel_format == "r8");
  CHECK(volume.texture.shape == Shape::volume);
  REQUIRE(volume.texture.levels.size() == 1);
  CHECK((box.texture("out/fog.dds").texture.levels == volume.texture.levels));
  CHECK((box.texture("out/fog.ktx").texture.levels == volume.texture.levels));
  const Bytes raw = box.bytes("out/fog.raw");
  const Image atlas = box.image("out/fog.png");
  REQUIRE(raw.size() == 10 * 9 * 12);
  REQUIRE(std::pair(atlas.width(), atlas.height()) == std::pair(30, 36));
  int wrong = 0;
  for (int i = 0; i < 10 * 9 * 12; ++i) {
    const int x = i % 10;
    const int y = i / 10 % 9;
    const int z = i / 90;
    const uint8_t voxel = *volume.texture.levels[0][z].texel(x, y);
    wrong += raw[i] != voxel || *atlas.texel(z % 3 * 10 + x, z / 3 * 9 + y) != voxel;
  }
  CHECK(wrong == 0);
}

TEST_CASE("fog tool: deeper formats refine the same volume and mips wrap") {
  const Sandbox box;
  box.must_run(
      "for f in r8 r16 r16f; do kiln fog -o $f.ktx2 --size 32 --format $f --mips || exit; done");
  const Texture deep = box.texture("r16.ktx2").texture;
  CHECK(box.texture("r16f.ktx2").pixel_format == "r16f");
  CHECK(max_difference(box.image("r8.ktx2"), deep.base()) == Approx(0.5 / 255).margin(2e-5));
  CHECK(max_difference(box.image("r16f.ktx2"), deep.base()) < 0.00025);
  REQUIRE(deep.levels.size() == 6);
  const std::array weights{1 / 16.0, 7 / 16.0, 7 / 16.0, 1 / 16.0};
  double corner = 0;
  for (int i = 0; i < 64; ++i) {
    corner += weights[i % 4] * weights[i / 4 % 4] * weights[i / 16] *
              deep.levels[0][(i / 16 + 31) % 32].value((i % 4 + 31) % 32, (i / 4 % 4 + 31) % 32, 0);
  }
  CHECK(deep.levels[1][0].value(0, 0, 0) == Approx(corner).margin(2e-5));
}

TEST_CASE("fog tool: every option changes the volume and threads do not") {
  const Sandbox box;
  const auto baked = [&](const std::string& flags) {
    box.must_run("kiln fog -o f.raw --size 40 " + flags);
    return box.text("f.raw");
  };
  std::set<std::string> volumes;
  const std::vector<std::string> flags{"",
                                       "--noise value",
                                       "--noise worley",
                                       "--noise worley --distance f2",
                                       "--noise perlin-worley",
                                       "--fractal ridged",
                                       "--fractal billow",
                                       "--cells 4x4x3",
                                       "--octaves 3",
                                       "--lacunarity 1.5",
                                       "--gain 0.6",
                                       "--seed 1",
                                       "--warp 0.3",
                                       "--invert",
                                       "--coverage 0.3",
                                       "--contrast 2",
                                       "--strength 0.5",
                                       "--preset smoke",
                                       "--preset dust",
                                       "--preset mist",
                                       "--preset cloud",
                                       "--preset smoke --warp 0"};
  for (const std::string& each : flags) volumes.insert(baked(each));
  CHECK(volumes.size() == flags.size());
  CHECK((baked("--noise perlin --cells 4 --octaves 4 --lacunarity 2 --gain 0.5 --seed 0 --warp 0 "
               "--contrast 1 --strength 1") == baked("")));
  CHECK((baked("--size 120 --preset cloud -j 1") == baked("--size 120 --preset cloud -j 5")));
}

TEST_CASE("fog tool: Godot gets an atlas with its settings and a shader") {
  const Sandbox box;
  box.must_run(
      "kiln fog -o out --godot --size 32x32x40 --map-strength 0.5 --map-offset 1,-2,3 --map-scale "
      "8");
  CHECK(box.files("out") == std::vector<std::string>{"fog.gdshader", "fog.png", "fog.png.import"});
  CHECK(box.image("out/fog.png").width() == 8 * 32);
  CHECK(box.image("out/fog.png").layout().channels == Channels::gray);
  CHECK(contains(
      box.text("out/fog.png.import"),
      "compress/mode=0\nmipmaps/generate=false\nslices/horizontal=8\nslices/vertical=5\n"));
  for (const char* part : {"shader_type fog;", "sampler3D density_map", "1.0) = 0.5000;",
                           "vec3(1.0000, -2.0000, 3.0000)", "density_map_scale = 8.0000"}) {
    CHECK(contains(box.text("out/fog.gdshader"), part));
  }
}

TEST_CASE("fog tool: the preview follows the placement") {
  const Sandbox box;
  const auto drawn = [&](const std::string& flags) {
    box.must_run("kiln fog -o f.raw --size 32 --preview p.png " + flags);
    return box.image("p.png");
  };
  const Image plain = drawn("");
  CHECK(max_difference(drawn("--map-offset 16,0,-32"), plain) < 1.5 / 255);  // Whole tiles.
  CHECK(max_difference(drawn("--map-offset 5,0,0"), plain) > 0.1);
}

TEST_CASE("fog tool: what cannot be is refused with the range that can") {
  const Sandbox box;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"f.dds --size 0", "1 to 2048"},
      {"f.dds --size 8x2049x8", "1 to 2048"},
      {"f.dds --size 1025", "2^30"},
      {"f.dds --size 8x8", "three"},
      {"f.dds --coverage 1.5", "0 to 1"},
      {"f.dds --octaves 0", "1 to 16"},
      {"f.dds --format bc4", "r16f"},
      {"f.dds --godot", "need a png"},
      {"f.dds --zstd", "ktx2"},
      {"f.raw --mips", "ktx2"},
      {"f.png --format r16f", "use r16"},
      {"f.png --columns 7", "16 would do"},
      {"f.png --size 1024", "1024x1024x256 or"},
      {"f.png --size 16x16x257", "16x16x256, 16x16x258"},
      {"f.dds input.png", "takes no input"}};
  for (const auto& each : cases) {
    const Outcome outcome = box.run("kiln fog -o " + each.first);
    CAPTURE(each.first, outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, each.second));
  }
  CHECK(box.files().empty());
  const Json job = box.must_run("kiln fog -o f.dds --size 16 --octaves 6 --json").job();
  CHECK(job.at("stats").at("octaves").integer() == 3);
  CHECK(contains(job.at("warnings").dump(), "dropped 3 octaves"));
}

}  // namespace kiln::test
