#include "kiln/texture/specular.hpp"

#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

/// Every byte as the largest channel, which is red, green and blue in turn.
Image every_byte() {
  return make_image(256, 1, {Channels::rgb},
                    [](int x, int, int c) { return (c == x % 3 ? x : x / 2.0) / 255; });
}

std::vector<int> guess(const Image& albedo, const SpecularGuess& settings) {
  return samples_of(guess_specular(albedo, settings, std::nullopt, Sample::u8));
}

}  // namespace

TEST_CASE("specular: every byte gives what whole-number arithmetic gives") {
  std::vector<int> plain;
  std::vector<int> cut;
  std::vector<int> ties;
  for (int byte = 0; byte < 256; ++byte) {
    const int hundredths = std::max(0, 30 * byte - 5 * 255);
    plain.push_back((hundredths + 50) / 100);
    cut.push_back(hundredths < 255 ? 0 : plain.back());
    ties.push_back((3 * byte + 5) / 10);
  }
  REQUIRE(std::vector{plain[0], plain[128], plain[255], cut[50], cut[51]} ==
          std::vector{0, 26, 64, 0, 3});
  on_every_target([&] {
    CHECK(guess(every_byte(), {}) == plain);
    CHECK(guess(every_byte(), {.cutoff = 0.01F}) == cut);
    CHECK(guess(every_byte(), {.offset = 0}) == ties);
  });
}

TEST_CASE("specular: strength multiplies after the cut-off and the floor comes last") {
  const Image grays = image_of(3, 1, {Channels::gray}, {0, 60, 255});
  CHECK(guess(grays, {.cutoff = 0.03F, .strength = 2, .floor = 0.04F}) == std::vector{10, 10, 138});
  CHECK(guess(grays, {.strength = 0}) == std::vector{0, 0, 0});
  CHECK(guess(grays, {.strength = 50}).back() == 255);
}

TEST_CASE("specular: luma weighs hues by their brightness and leaves gray alone") {
  const Image colors =
      image_of(4, 1, {Channels::rgb}, {255, 0, 0, 0, 255, 0, 0, 0, 255, 128, 128, 128});
  on_every_target([&] {
    CHECK(guess(colors, {}) == std::vector{64, 64, 64, 26});
    CHECK(guess(colors, {.brightness = Brightness::luma}) == std::vector{4, 42, 0, 26});
  });
}

TEST_CASE("specular: the albedo's alpha plays no part and gloss takes its place") {
  const Image unseen_white = image_of(1, 1, {}, {255, 255, 255, 0});
  CHECK(samples_of(guess_specular(unseen_white, {}, 0.3F, Sample::u8)) == std::vector{64, 77});
  CHECK(guess(image_of(1, 1, {Channels::gray_alpha}, {0, 255}), {}) == std::vector{0});
}

TEST_CASE("specular: the albedo gives up the share that is reflected") {
  const Image albedo = image_of(3, 1, {}, {255, 255, 255, 7, 255, 100, 0, 255, 30, 20, 10, 0});
  on_every_target([&] {
    CHECK(samples_of(remove_specular(albedo, {})) ==
          std::vector{191, 191, 191, 7, 191, 75, 0, 255, 30, 20, 10, 0});
    CHECK((remove_specular(albedo, {.strength = 0}) == albedo));
  });
}

}  // namespace kiln::test
