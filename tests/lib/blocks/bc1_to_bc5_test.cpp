#include <libdeflate.h>

#include <cmath>

#include "kiln/blocks/bc.hpp"
#include "kiln/tests/support/block_trials.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

const BlockCodec bc1{encode_bc1, decode_bc1, Channels::rgb, 8};
const BlockCodec bc1a{encode_bc1, decode_bc1, Channels::rgba, 8};
const BlockCodec bc2{nullptr, decode_bc2, Channels::rgba, 16};
const BlockCodec bc3{encode_bc3, decode_bc3, Channels::rgba, 16};
const BlockCodec bc4{encode_bc4, decode_bc4, Channels::gray, 8};
const BlockCodec bc5{encode_bc5, decode_bc5, Channels::rg, 16};

/// The specification's value of one texel of a ramp, from 0 to 255 and not rounded.
double exact_ramp(const uint8_t* block, int texel) {
  const int bit = 16 + 3 * texel;
  const int index = (block[bit / 8] | block[std::min(bit / 8 + 1, 7)] << 8) >> bit % 8 & 7;
  const double a = block[0];
  const double b = block[1];
  if (index < 2) return index == 0 ? a : b;
  if (a > b) return ((8 - index) * a + (index - 1) * b) / 7;
  return index >= 6 ? 255 * (index - 6) : ((6 - index) * a + (index - 1) * b) / 5;
}

/// Likewise, of the colours of a BC1 block that has no hole there.
double exact_color(const uint8_t* block, int texel, int channel) {
  const std::array ends{block[0] | block[1] << 8, block[2] | block[3] << 8};
  const auto value = [&](int end) -> double {
    const int code = ends[end] >> std::array{11, 5, 0}[channel];
    return channel == 1 ? (code & 63) * 65 >> 4 : (code & 31) * 33 >> 2;
  };
  const int index = block[4 + texel / 4] >> 2 * (texel % 4) & 3;
  const double weight = std::array{0.0, 1.0, ends[0] > ends[1] ? 1 / 3.0 : 0.5, 2 / 3.0}[index];
  return value(0) + (value(1) - value(0)) * weight;
}

/// GPUs round the mixes in different ways, so encoders are compared on the exact ones.
double mean_exact_psnr(const BlockCodec& codec, const std::vector<Image>& images, Quality quality) {
  double sum = 0;
  for (const Image& image : images) {
    const Bytes blocks = codec.encode(image, {.quality = quality});
    const auto value = [&](int x, int y, int c) {
      const uint8_t* block = &blocks[(y / 4 * (image.width() / 4) + x / 4) * codec.block_bytes];
      const int texel = y % 4 * 4 + x % 4;
      const int ramp = 8 * c;
      return (&codec == &bc1 ? exact_color(block, texel, c) : exact_ramp(block + ramp, texel)) /
             255;
    };
    sum += psnr_of(
        image, make_image(image.width(), image.height(), image.layout().with(Sample::f32), value));
  }
  return sum / static_cast<double>(images.size());
}

TEST_CASE("bc1, bc2: random blocks decode as in Pillow") {
  const auto checksum = [](const BlockCodec& codec) {
    const Image image = codec.decode(codec.random_blocks(4096), 256, 256);
    return libdeflate_crc32(0, image.bytes().data(), image.bytes().size());
  };
  CHECK(checksum(bc1a) == 0xA368D8BF);
  CHECK(checksum(bc2) == 0x9589B7D1);
}

TEST_CASE("bc3 to bc5: random ramps decode to the specification's values, rounded") {
  for (const BlockCodec& codec : {bc3, bc4, bc5}) {
    const Bytes blocks = codec.random_blocks(512);
    const Image image = codec.decode(blocks, 4, 4 * 512);
    const int last = codec.layout().channel_count() - 1;
    double worst = 0;
    for (int i = 0; i < 16 * 512; ++i) {
      const uint8_t* ramp = &blocks[i / 16 * codec.block_bytes + (last == 1 ? 8 : 0)];
      const int decoded = image.texel(i % 4, i / 4)[last];
      worst = std::max(worst, std::abs(decoded - exact_ramp(ramp, i % 16)));
    }
    CHECK(worst < 0.5);
  }
}

TEST_CASE("bc4, bc5: signed ramps run from 0 for -1 to 255 for 1") {
  // -128 and -127 are both -1. The first four texels have the indices 0, 1, 6 and 7.
  const Bytes blocks{0x80, 0x7F, 0x88, 0x0F, 0, 0, 0, 0, 0x7F, 0x81, 0x88, 0x0F, 0, 0, 0, 0};
  const BlockCodec one{nullptr, decode_bc4_signed, Channels::gray, 8};
  const BlockCodec two{nullptr, decode_bc5_signed, Channels::rg, 16};
  CHECK(samples_of(one.decode(ByteView(blocks).first(8), 4, 1)) == std::vector{0, 255, 0, 255});
  CHECK(samples_of(two.decode(blocks, 4, 1)) == std::vector{0, 255, 255, 0, 0, 73, 255, 36});
}

TEST_CASE("bc1: solid colours are mixed from two endpoints, and so finer than 5 bits") {
  const Image image = trial_blocks(Blocks::solid, 128, 128, bc1.layout());
  for (const Quality quality : qualities) {
    CHECK(max_difference(image, bc1.round_trip(image, {.quality = quality})) < 2.5 / 255);
    // Rounding to 5, 6 and 5 bits gives 42 dB.
    CHECK(mean_exact_psnr(bc1, {image}, quality) > 51);
  }
}

TEST_CASE("bc1: any two colours are kept to an endpoint's precision") {
  const Image image = trial_blocks(Blocks::two_colors, 128, 128, bc1.layout());
  for (const Quality quality : qualities) CHECK(mean_exact_psnr(bc1, {image}, quality) > 41.5);
}

TEST_CASE("bc1: an image without alpha has no holes, though Direct3D would show them") {
  const Image image = trial_blocks(Blocks::mixed, 128, 128, bc1.layout());
  for (const Quality quality : qualities) {
    CHECK(mean_of(bc1a.decode(bc1.encode(image, {.quality = quality}), 128, 128), 3) == 1);
  }
}

TEST_CASE("bc1: holes are where alpha is under the cut-off, and their colour counts for nothing") {
  for (const unsigned seed : seeds(6)) CHECK(keeps_alpha_tests(bc1a, seed));

  const auto leaf = [](double hidden) {
    const Image picture = smooth_image(32, 32, bc1a.layout());
    return make_image(32, 32, bc1a.layout(), [&](int x, int y, int c) {
      if ((x * x + y) % 3 == 0) return c == 3 ? 0.49 : hidden;
      return c == 3 ? 0.51 : picture.value(x, y, c);
    });
  };
  CHECK(bc1a.encode(leaf(0)) == bc1a.encode(leaf(1)));
  const Image decoded = bc1a.round_trip(leaf(1));
  CHECK(texel_of(decoded, 0, 0) == std::vector{0, 0, 0, 0});
  CHECK(texel_of(decoded, 1, 0)[3] == 255);
}

TEST_CASE("bc3: opaque texels stay opaque, clear ones clear, and none crosses an alpha test") {
  for (const unsigned seed : seeds(6)) {
    const Image image = trial_blocks(Blocks::mixed, 64, 64, bc3.layout(), seed);
    CHECK(count_changed_ends(image, bc3.round_trip(image, {.quality = qualities[seed % 3]})) == 0);
    CHECK(keeps_alpha_tests(bc3, seed));
  }
}

TEST_CASE("bc4: two values, eight neighbouring ones, and two between 0 and 255 are exact") {
  const Image noise = noise_image(64, 64, bc4.layout());
  const Image narrow = make_image(64, 64, bc4.layout(), [&](int x, int y, int) {
    return std::min(y / 4 * 16 + x / 4 + noise.texel(x, y)[0] % 8, 255) / 255.0;
  });
  const Image framed = make_image(64, 64, bc4.layout(), [&](int x, int y, int) {
    return std::array{0, 255, 90 + x / 4, 140 + y / 4}[(x + y) % 4] / 255.0;
  });
  for (const Image& image :
       {trial_blocks(Blocks::two_colors, 64, 64, bc4.layout()), narrow, framed}) {
    for (const Quality quality : qualities) {
      CHECK(bc4.round_trip(image, {.quality = quality}) == image);
    }
  }
}

TEST_CASE("bc4: the best quality comes near a search of all endpoints") {
  const Image image = trial_blocks(Blocks::noisy, 4, 4 * 24, bc4.layout());
  double total = 0;
  for (int block = 0; block < 24; ++block) {
    const auto values = image.bytes().subspan(size_t{16} * block, 16);
    const auto [low, high] = std::ranges::minmax(values);
    double least = INFINITY;
    for (int a = std::max(low - 24, 0); a < std::min(low + 24, 255); ++a) {
      for (int b = std::max(high - 24, a + 1); b <= std::min(high + 24, 255); ++b) {
        double error = 0;
        for (const uint8_t value : values) {
          const double step = (b - a) / 7.0;
          const double miss =
              value - a - step * std::clamp(std::round((value - a) / step), 0.0, 7.0);
          error += miss * miss;
        }
        least = std::min(least, error);
      }
    }
    total += least;
  }
  CHECK(mean_exact_psnr(bc4, {image}, Quality::best) >
        10 * std::log10(255.0 * 255 * 24 * 16 / total) - 0.05);
}

TEST_CASE("bc1 to bc5: a harder search loses less, and none as much as a block's mean would") {
  for (const BlockCodec* codec : {&bc1, &bc4, &bc5}) {
    for (const Blocks kind : {Blocks::noisy, Blocks::extreme, Blocks::gradient}) {
      const Image image = trial_blocks(kind, 64, 64, codec->layout());
      double last = psnr_of(image, block_means(image)) + 2;
      for (const Quality quality : qualities) {
        const double psnr = mean_exact_psnr(*codec, {image}, quality);
        CHECK(psnr >= last);
        last = psnr;
      }
    }
  }
}

TEST_CASE("bc1 to bc5: blocks that overhang the image hold its texels") {
  for (const BlockCodec& codec : {bc1, bc3, bc4, bc5}) {
    for (const auto& [width, height] : {std::pair{1, 1}, {2, 7}, {37, 3}, {69, 10}}) {
      const Image image = trial_blocks(Blocks::solid, width, height, codec.layout());
      CHECK(max_difference(image, codec.round_trip(image)) < 2.5 / 255);
    }
  }
}

TEST_CASE("bc1 to bc5: the bytes are the same on every target and for any number of threads") {
  for (const BlockCodec& codec : {bc1, bc1a, bc3, bc5}) {
    const Image image = trial_blocks(Blocks::mixed, 203, 90, codec.layout());
    for (const Quality quality : qualities) {
      CHECK(encodes_alike_everywhere(codec, image, {quality, 0.5F}));
    }
  }
}

TEST_CASE("bc1 to bc5: real textures come out better than from rgbcx") {
  REQUIRE_CORPUS();
  const std::vector<Image> colors = codec_corpus("colour", Channels::rgb);
  CHECK(mean_exact_psnr(bc1, colors, Quality::fast) > 40.15);    // Its level 5.
  CHECK(mean_exact_psnr(bc1, colors, Quality::normal) > 40.56);  // Level 10.
  CHECK(mean_exact_psnr(bc1, colors, Quality::best) > 40.70);    // Level 18.

  CHECK(mean_psnr(bc3, codec_corpus("alpha", Channels::rgba), Quality::normal) > 42.21);

  const std::vector<Image> normals = codec_corpus("normal", Channels::rg);
  CHECK(mean_exact_psnr(bc5, normals, Quality::fast) > 42.47);  // Its "hq".
  CHECK(mean_exact_psnr(bc5, normals, Quality::normal) > 42.47 + 0.7);
}

}  // namespace
}  // namespace kiln::test
