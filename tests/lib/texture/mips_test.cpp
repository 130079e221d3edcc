#include "kiln/texture/mips.hpp"

#include <cmath>

#include "kiln/tests/samples/textures.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

constexpr Layout float_data{Channels::gray, Sample::f32, Content::data};

Image mip(const Image& image, int level, const MipSettings& settings = {}) {
  return build_mips(Texture(image), settings).levels.at(level).front();
}

Image checker(Layout layout) {
  return make_image(32, 32, layout, [](int x, int y, int) { return (x + y) % 2; });
}

double share_passing(const Image& image, double cutoff) {
  const Image passes =
      make_image(image.width(), image.height(), float_data,
                 [&](int x, int y, int) { return image.value(x, y, 3) >= cutoff; });
  return mean_of(passes, 0);
}

/// The mean over an interval of what a GPU draws from one row, found by sampling it finely.
double drawn_mean(const Image& row, double from, double to, Wrap wrap) {
  const auto texel = [&](int x) {
    return row.value(
        wrap == Wrap::clamp ? std::clamp(x, 0, row.width() - 1) : (x + row.width()) % row.width(),
        0, 0);
  };
  constexpr int samples = 2000;
  double sum = 0;
  for (int i = 0; i < samples; ++i) {
    const double x = std::lerp(from, to, (i + 0.5) / samples) - 0.5;
    const auto left = static_cast<int>(std::floor(x));
    sum += std::lerp(texel(left), texel(left + 1), x - left);
  }
  return sum / samples;
}

}  // namespace

TEST_CASE("mips: a black and white checker gives 188 as colour and 128 as data") {
  const MipSettings settings{{Wrap::repeat, GENERATE(Filter::linear, Filter::box)}};
  on_every_target([&] {
    for (const int level : {1, 3, 5}) {
      const size_t texels = 1024 >> 2 * level;
      CHECK(samples_of(mip(checker({Channels::rgb}), level, settings)) ==
            std::vector(3 * texels, 188));
      CHECK(samples_of(mip(checker(float_data.with(Sample::u8)), level, settings)) ==
            std::vector(texels, 128));
    }
  });
}

TEST_CASE("mips: sizes halve downwards to one texel and level 0 keeps its bytes") {
  const Image image = noise_image(21, 5, {});
  const Texture texture = build_mips(Texture(image), {});
  std::vector<std::pair<int, int>> sizes;
  sizes.reserve(texture.levels.size());
  for (const Texture::Level& level : texture.levels)
    sizes.emplace_back(level[0].width(), level[0].height());
  CHECK(sizes == std::vector<std::pair<int, int>>{{21, 5}, {10, 2}, {5, 1}, {2, 1}, {1, 1}});
  CHECK((texture.base() == image));
}

TEST_CASE("mips: every level keeps the mean at any size") {
  const MipSettings settings{
      {GENERATE(Wrap::repeat, Wrap::clamp), GENERATE(Filter::linear, Filter::box)}};
  const auto size = GENERATE(Size{3, 3}, Size{1, 37}, Size{127, 45}, Size{64, 2}, Size{701, 903});
  const Image image = noise_image(size.width, size.height, float_data);
  const double mean = mean_of(image, 0);
  on_every_target([&] {
    for (const Texture::Level& level : build_mips(Texture(image), settings).levels) {
      CHECK(mean_of(level[0], 0) == Approx(mean).margin(1e-6));
    }
  });
}

TEST_CASE("mips: a texel is the mean of what a GPU draws over its area") {
  const Wrap wrap = GENERATE(Wrap::repeat, Wrap::clamp);
  const int width = GENERATE(2, 3, 7, 20, 41);
  const Image row = noise_image(width, 1, float_data);
  const int half = width / 2;
  const double ratio = static_cast<double>(width) / half;
  const Image expected = make_image(half, 1, float_data, [&](int x, int, int) {
    return drawn_mean(row, x * ratio, (x + 1) * ratio, wrap);
  });
  const auto upright = [](const Image& image) {
    return make_image(1, image.width(), float_data,
                      [&](int, int y, int) { return image.value(y, 0, 0); });
  };
  on_every_target([&] {
    CHECK(max_difference(mip(row, 1, {{wrap}}), expected) < 1e-5);
    CHECK(max_difference(mip(upright(row), 1, {{wrap}}), upright(expected)) < 1e-5);
  });
}

TEST_CASE("mips: a tiling texture filters alike wherever it starts") {
  const Image image = noise_image(1024, 1024, float_data);  // Several bands of rows.
  const auto rolled = [](const Image& from, int by) {
    return make_image(from.width(), from.height(), float_data, [&](int x, int y, int) {
      return from.value((x + by) % from.width(), (y + by) % from.height(), 0);
    });
  };
  CHECK(max_difference(mip(rolled(image, 6), 1), rolled(mip(image, 1), 3)) < 1e-6);
  CHECK(max_difference(mip(rolled(image, 6), 1, {{Wrap::clamp}}),
                       rolled(mip(image, 1, {{Wrap::clamp}}), 3)) > 0.01);
}

TEST_CASE("mips: colour is weighted by alpha only when that is opacity") {
  const Bytes red_and_unseen_green{255, 0, 0, 255, 0, 255, 0, 0};
  on_every_target([&] {
    CHECK(samples_of(mip(image_of(2, 1, {}, red_and_unseen_green), 1)) ==
          std::vector{255, 0, 0, 128});
    CHECK(samples_of(mip(image_of(2, 1, {.alpha = Alpha::data}, red_and_unseen_green), 1)) ==
          std::vector{188, 188, 0, 128});
    CHECK(samples_of(mip(image_of(2, 1, {}, {255, 0, 90, 0, 0, 255, 90, 0}), 1)) ==
          std::vector{188, 188, 90, 0});
  });
}

TEST_CASE("mips: alpha-test coverage holds where plain filtering loses it") {
  const float cutoff = GENERATE(0.3F, 0.5F, 0.8F);
  const Image fence = samples::fence(256);
  const double wanted = share_passing(fence, cutoff);
  REQUIRE(wanted > 0.05);
  CHECK(share_passing(mip(fence, 5), cutoff) < wanted / 2);
  for (int level = 1; level <= 5; ++level) {
    const Image kept = mip(fence, level, {.alpha_test = cutoff});
    CHECK(share_passing(kept, cutoff) ==
          Approx(wanted).margin(1.0 / static_cast<double>(kept.texel_count())));
  }
}

TEST_CASE("mips: an alpha test leaves solid and empty textures as they are") {
  for (const double alpha : {0.0, 0.2, 0.8, 1.0}) {
    const std::vector color{0.2, 0.4, 0.6, alpha};
    CHECK((mip(solid_image(8, 8, {}, color), 2, {.alpha_test = 0.5F}) ==
           solid_image(2, 2, {}, color)));
  }
}

TEST_CASE("mips: the real cobweb keeps its coverage") {
  REQUIRE_CORPUS();
  const Image web = load_image(corpus() / "textures/alpha/cobweb1.tga");
  CHECK(share_passing(web, 0.5) == Approx(0.14).margin(0.005));
  CHECK(share_passing(mip(web, 5), 0.5) < 0.05);
  CHECK(share_passing(mip(web, 5, {.alpha_test = 0.5F}), 0.5) ==
        Approx(share_passing(web, 0.5)).margin(0.004));
}

TEST_CASE("mips: a size limit shrinks in proportion and never enlarges") {
  const Image image = noise_image(100, 30, float_data);
  const Image small = mip(image, 0, {.max_size = 40});
  CHECK((Size{small.width(), small.height()} == Size{40, 12}));
  CHECK(mean_of(small, 0) == Approx(mean_of(image, 0)));
  CHECK((mip(image, 0, {.max_size = 400}) == image));
}

TEST_CASE("mips: a volume halves in depth and the faces of a cube stay apart") {
  Texture texture;
  texture.levels.emplace_back();
  for (int i = 0; i < 6; ++i) texture.levels[0].push_back(solid_image(2, 2, float_data, {i * 0.1}));
  texture.shape = Shape::cube;
  CHECK(build_mips(texture, {}).levels.at(1).at(4).value(0, 0, 0) == Approx(0.4));
  texture.shape = Shape::volume;
  const Texture volume = build_mips(texture, {{Wrap::repeat, Filter::box}});
  REQUIRE(volume.levels.size() == 3);
  REQUIRE(volume.levels[1].size() == 3);
  CHECK(volume.levels[1][2].value(0, 0, 0) == Approx(0.45));
  CHECK(volume.levels[2].at(0).value(0, 0, 0) == Approx(0.25));
}

}  // namespace kiln::test
