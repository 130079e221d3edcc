#include <array>
#include <cmath>
#include <numbers>

#include "kiln/core/convert.hpp"
#include "kiln/tests/samples/textures.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"
#include "kiln/texture/normal_map.hpp"
#include "kiln/texture/normal_survey.hpp"

namespace kiln::test {
namespace {

constexpr Layout float_vectors{Channels::rgb, Sample::f32, Content::normals};

Image repack(const NormalSource& source, Packing packing = Packing::xyz,
             Sample sample = Sample::u8) {
  return bake_normals(source, packing, source.has_height(), {.mips = false, .sample = sample})
      .base();
}

/// Unit vectors, all around and up to `tilt` radians from flat.
Image directions(double tilt) {
  return make_image(37, 19, float_vectors, [=](int x, int y, int c) {
    const double around = x * 2 * std::numbers::pi / 36;
    const double down = y * tilt / 18;
    return 0.5 + 0.5 * std::array{std::sin(down) * std::cos(around),
                                  std::sin(down) * std::sin(around), std::cos(down)}[c];
  });
}

/// Columns that lean left and right in turn, by the angle whose cosine is 0.8.
Image ridges() {
  return make_image(8, 8, float_vectors, [](int x, int, int c) {
    return std::array{x % 2 == 0 ? 0.2 : 0.8, 0.5, 0.9}[c];
  });
}

}  // namespace

TEST_CASE("normals: a flat texel stays flat in every packing") {
  const Image flat = image_of(1, 1, {Channels::rgb}, {128, 128, 255});
  on_every_target([&] {
    CHECK(samples_of(repack({flat})) == std::vector{128, 128, 255});
    CHECK(samples_of(repack({.image = flat, .strength = 100})) == std::vector{128, 128, 255});
    CHECK(samples_of(repack({flat}, Packing::rg)) == std::vector{128, 128});
    CHECK(samples_of(repack({flat}, Packing::oct)) == std::vector{128, 128});
    CHECK(samples_of(repack({flat}, Packing::ag)) == std::vector{255, 128, 0, 128});
    CHECK(samples_of(repack({flat}, Packing::rrrg)) == std::vector{128, 128, 128, 128});
  });
}

TEST_CASE("normals: each packing puts x and y in their places") {
  // (2, -3, 6) / 7, stored at 70% of its length.
  const Image leaning = solid_image(1, 1, float_vectors, {0.6, 0.35, 0.8});
  CHECK(samples_of(repack({leaning})) == std::vector{164, 73, 237});
  CHECK(samples_of(repack({leaning}, Packing::rg)) == std::vector{164, 73});
  CHECK(samples_of(repack({leaning}, Packing::ag)) == std::vector{255, 73, 0, 164});
  CHECK(samples_of(repack({leaning}, Packing::rrrg)) == std::vector{164, 164, 164, 73});
  CHECK(samples_of(repack({leaning}, Packing::oct)) == std::vector{151, 93});
  CHECK(samples_of(repack({.image = leaning, .flip_green = true})) ==
        std::vector{164, 255 - 73, 237});
  const Image signed_floats = solid_image(1, 1, float_vectors, {0.2, -0.3, 0.6});
  CHECK(samples_of(repack({signed_floats})) == std::vector{164, 73, 237});
}

TEST_CASE("normals: every packing unpacks to what went in") {
  const Packing packing =
      GENERATE(Packing::xyz, Packing::rg, Packing::ag, Packing::rrrg, Packing::oct);
  const bool whole_sphere = packing == Packing::xyz || packing == Packing::oct;
  const Image vectors = directions(whole_sphere ? std::numbers::pi : 1.4);
  on_every_target([&] {
    const Image packed = repack({vectors}, packing, Sample::u16);
    CHECK(max_difference(repack({packed, packing}, Packing::xyz, Sample::f32), vectors) < 1e-4);
  });
}

TEST_CASE("normals: strength blends from flat as Blender does") {
  const Image leaning = solid_image(1, 1, float_vectors, {0.8, 0.5, 0.9});  // (0.6, 0, 0.8)
  on_every_target([&] {
    CHECK(samples_of(repack({.image = leaning, .strength = 0})) == std::vector{128, 128, 255});
    // Towards (1.2, 0, 0.6), and half the angle.
    CHECK(samples_of(repack({.image = leaning, .strength = 2})) == std::vector{242, 128, 185});
    CHECK(samples_of(repack({.image = leaning, .strength = 0.5F})) == std::vector{168, 128, 248});
  });
}

TEST_CASE("normals: a texel without a direction becomes flat") {
  CHECK(samples_of(repack({image_of(1, 1, {Channels::rgb}, {128, 128, 128})})) ==
        std::vector{128, 128, 255});
}

TEST_CASE("normals: mips are unit length and height is filtered apart from them") {
  const Image source = samples::brick_normals(64);
  const Texture baked = bake_normals({source}, Packing::xyz, true, {.sample = Sample::f32});
  REQUIRE(baked.levels.size() == 7);
  CHECK(max_difference(extract_channel(baked.base(), 3), extract_channel(source, 3)) == 0);
  for (const Texture::Level& level : baked.levels) {
    const Image& image = level[0];
    const Layout gray = float_vectors.with(Channels::gray);
    const Image lengths = make_image(image.width(), image.height(), gray, [&](int x, int y, int) {
      return 2 * std::hypot(image.value(x, y, 0) - 0.5, image.value(x, y, 1) - 0.5,
                            image.value(x, y, 2) - 0.5);
    });
    CHECK(max_difference(lengths, solid_image(image.width(), image.height(), gray, {1})) < 1e-5);
    CHECK(mean_of(image, 3) == Approx(mean_of(source, 3)));
  }
}

TEST_CASE("normals: roughness widens by the bumps that a level loses and no further") {
  const Image bumpy = ridges();
  const Image even = solid_image(8, 8, {Channels::rgb}, {0.7, 0.4, 0.9});
  const Image given = solid_image(GENERATE(2, 8, 16), 8, {Channels::gray}, {0.4});
  // The mean has length 0.8, so k = (2.4 - 0.512) / 0.36.
  const double widened = std::pow(std::pow(0.4, 4) + 2 / 5.24444, 0.25);
  on_every_target([&] {
    const Texture roughness = bake_roughness({bumpy}, given, {.sample = Sample::f32});
    CHECK(mean_of(roughness.base(), 0) == Approx(0.4));
    CHECK(mean_of(roughness.levels.at(1)[0], 0) == Approx(widened));
    CHECK(mean_of(roughness.levels.at(3)[0], 0) == Approx(widened));
    CHECK(samples_of(bake_roughness({even}, Image(1, 1, {Channels::gray}), {}).levels.at(3)[0]) ==
          std::vector{0});
  });
}

TEST_CASE("normals: the survey tells the green of a height field in any packing") {
  const Packing packing = GENERATE(Packing::xyz, Packing::ag, Packing::oct);
  const Image source = samples::brick_normals(101);
  on_every_target([&] {
    CHECK(survey_normals(repack({source}, packing), packing).green_score < -0.8);
    CHECK(survey_normals(repack({.image = source, .flip_green = true}, packing), packing)
              .green_name() == "directx");
  });
}

TEST_CASE("normals: the survey is undecided without signal and doubts other images") {
  const NormalSurvey trim = survey_normals(ridges(), Packing::xyz);
  CHECK(trim.green_name() == "undecided");
  CHECK(trim.doubt.empty());
  CHECK(contains(survey_normals(samples::dirt(32), Packing::xyz).doubt, "gray"));
  CHECK(contains(survey_normals(directions(std::numbers::pi), Packing::xyz).doubt, "object space"));
  CHECK_FALSE(survey_normals(samples::brick_albedo(32), Packing::xyz).doubt.empty());
  CHECK_FALSE(survey_normals(solid_image(4, 4, {Channels::rgb}, {0.8, 0.85, 0.9}), Packing::xyz)
                  .doubt.empty());
}

TEST_CASE("normals: real maps score as their manifest says and no real albedo passes") {
  REQUIRE_CORPUS();
  const std::string manifest(text_of(read_bytes(corpus() / "textures/manifest.tsv")));
  for (const Path& file : corpus_files("textures/normal")) {
    CAPTURE(file);
    const size_t score_at =
        manifest.find("curl score ", manifest.find("normal/" + file.filename().string()));
    const NormalSurvey survey = survey_normals(load_image(file), Packing::xyz);
    CHECK(survey.green_score == Approx(std::stod(manifest.substr(score_at + 11, 5))).margin(0.03));
    // That one is (128, 128, 0) all over.
    CHECK(survey.doubt.empty() == (file.stem() != "trak_pipe1_n"));
  }
  for (const char* folder : {"textures/pairs", "textures/legacy", "textures/gray"}) {
    for (const Path& file : corpus_files(folder)) {
      CAPTURE(file);
      CHECK_FALSE(survey_normals(load_image(file), Packing::xyz).doubt.empty());
    }
  }
}

}  // namespace kiln::test
