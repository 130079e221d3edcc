#include <libdeflate.h>

#include <bit>
#include <cmath>
#include <set>

#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/bc7_block.hpp"
#include "kiln/tests/support/block_trials.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

const BlockCodec bc7{encode_bc7, decode_bc7, Channels::rgba, 16};

Image made_opaque(Image image) {
  for (size_t i = 3; i < image.bytes().size(); i += 4) image.bytes()[i] = 255;
  return image;
}

Image made_gray(const Image& image) {
  return make_image(image.width(), image.height(), image.layout(),
                    [&](int x, int y, int c) { return c == 3 ? 1 : image.value(x, y, 0); });
}

/// With alpha, opaque, and gray, for which the encoder has different ways.
std::array<Image, 3> trial_images(Blocks kind, int width, int height, unsigned seed = 1) {
  const Image image = trial_blocks(kind, width, height, bc7.layout(), seed);
  return {image, made_opaque(image), made_gray(image)};
}

double psnr_on(const Image& image, Quality quality) {
  return psnr_of(image, bc7.round_trip(image, {.quality = quality}));
}

TEST_CASE("bc7: random blocks of every mode decode as in Mesa") {
  Bytes blocks = bc7.random_blocks(4096);
  // The ninth mode is reserved.
  for (size_t i = 0; i < 4096; ++i) blocks[16 * i] = (blocks[16 * i] | 1) << i % 9;
  const Image image = bc7.decode(blocks, 256, 256);
  CHECK(libdeflate_crc32(0, image.bytes().data(), image.bytes().size()) == 0x9BAF3493);
}

TEST_CASE("bc7: every solid colour is exact, in images of any size") {
  const Image ramps = make_image(64, 64, bc7.layout(), [](int x, int y, int c) {
    return (y / 4 * 16 + x / 4 + 67 * c) % 256 / 255.0;
  });
  CHECK(bc7.round_trip(ramps) == ramps);
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 7}, {37, 3}, {69, 10}}) {
    const Image image = trial_blocks(Blocks::solid, width, height, bc7.layout());
    CHECK(bc7.round_trip(image) == image);
  }
}

TEST_CASE("bc7: any two colours are kept to about 7 bits, wherever they lie in a block") {
  for (const Image& image : trial_images(Blocks::two_colors, 64, 64)) {
    for (const Quality quality : qualities) {
      CHECK(max_difference(image, bc7.round_trip(image, {.quality = quality})) < 2.5 / 255);
    }
  }
}

TEST_CASE("bc7: a block of two colours in each subset finds its shape") {
  for (const int subsets : {2, 3}) {
    Dice dice(1);
    // The corners of a cube, so that a wrong shape misses by far. Mode 0's p-bits miss by 8.
    const std::array<std::array<int, 2>, 3> corners{{{0, 1}, {6, 4}, {3, 7}}};
    Image image(4, 4 * 64, bc7.layout());
    for (int i = 0; i < 16 * 64; ++i) {
      const BlockShape& shape = bptc_shapes(subsets)[i / 16];
      const int corner = corners[shape.subset_of[i % 16]][dice.integer(0, 1)] | 8;
      for (int c = 0; c < 4; ++c) image.texel(i % 4, i / 4)[c] = 255 * (corner >> c & 1);
    }
    for (const Quality quality : qualities) {
      INFO(subsets << " subsets at quality " << static_cast<int>(quality));
      CHECK(max_difference(image, bc7.round_trip(image, {.quality = quality})) < 8.5 / 255);
    }
  }
}

TEST_CASE("bc7: a channel that goes its own way gets the second plane") {
  for (int lone = 0; lone < 4; ++lone) {
    const Image image = make_image(16, 16, bc7.layout(), [&](int x, int y, int c) {
      return c == 3 && lone != 3 ? 1 : 0.2 + 0.2 * ((c == lone ? x : y) % 4);
    });
    for (const Quality quality : qualities) CHECK(psnr_on(image, quality) > 45);
  }
}

TEST_CASE("bc7: a harder search loses less, and none as much as a block's mean would") {
  for (const Blocks kind : {Blocks::noisy, Blocks::extreme, Blocks::gradient}) {
    for (const Image& image : trial_images(kind, 64, 64)) {
      double last = psnr_of(image, block_means(image)) + 3;
      for (const Quality quality : qualities) {
        const double psnr = psnr_on(image, quality);
        CHECK(psnr >= last);
        last = psnr;
      }
    }
  }
}

TEST_CASE("bc7: every mode wins somewhere") {
  std::set<int> modes;
  for (const Image& image : trial_images(Blocks::mixed, 128, 128)) {
    const Bytes blocks = bc7.encode(image);
    for (size_t i = 0; i < blocks.size(); i += 16) modes.insert(std::countr_zero(blocks[i]));
  }
  CHECK(modes == std::set{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("bc7: opaque texels stay opaque, clear ones clear, and gray blocks gray") {
  for (const unsigned seed : seeds(6)) {
    const BlockSettings settings{.quality = qualities[seed % 3]};
    const auto images = trial_images(Blocks::mixed, 64, 64, seed);
    for (const Image& image : images) {
      CHECK(count_changed_ends(image, bc7.round_trip(image, settings)) == 0);
    }
    const Image gray = bc7.round_trip(images[2], settings);
    CHECK(gray == made_gray(gray));
  }
}

TEST_CASE("bc7: every texel stays on its side of an alpha test") {
  for (const unsigned seed : seeds(6)) CHECK(keeps_alpha_tests(bc7, seed));
}

TEST_CASE("bc7: colour under alpha 0 is kept, since filtering and shaders may still show it") {
  Image hidden = made_opaque(trial_blocks(Blocks::gradient, 64, 64, bc7.layout()));
  for (size_t i = 3; i < hidden.bytes().size(); i += 4) hidden.bytes()[i] = 0;
  CHECK(psnr_on(hidden, Quality::normal) > 45);
}

TEST_CASE("bc7: the bytes are the same on every target and for any number of threads") {
  for (const Image& image : trial_images(Blocks::mixed, 203, 90)) {
    for (const Quality quality : qualities) {
      CHECK(encodes_alike_everywhere(bc7, image, {quality, 0.5F}));
    }
  }
}

TEST_CASE("bc7: real textures come out better than from bc7f and bc7e") {
  REQUIRE_CORPUS();
  std::vector<Image> images;
  for (const char* kind : {"colour", "alpha", "normal"}) {
    std::ranges::move(codec_corpus(kind, Channels::rgba), std::back_inserter(images));
  }
  // Of bc7e's setting "slow", in the same order.
  const std::array slow{53.67, 47.11, 51.94, 53.68, 49.73, 45.66, 47.41,
                        56.06, 44.66, 38.98, 54.87, 41.80, 36.91, 39.11};
  std::array<double, 3> means{};
  for (size_t i = 0; i < images.size(); ++i) {
    // An opaque image is measured on its three colours.
    const double of_alpha = mean_of(images[i], 3) == 1 ? 10 * std::log10(4 / 3.0) : 0;
    for (size_t k = 0; k < 3; ++k) {
      const double psnr = psnr_on(images[i], qualities[k]) - of_alpha;
      means[k] += psnr / static_cast<double>(images.size());
      if (qualities[k] == Quality::normal) CHECK(psnr > slow.at(i) - 0.7);
    }
  }
  CHECK(means[0] > 45.48 + 1.2);  // bc7f's default.
  CHECK(means[1] > 47.26);        // bc7e's "slow".
  CHECK(means[2] > 47.69);        // Its "slowest".
}

}  // namespace
}  // namespace kiln::test
