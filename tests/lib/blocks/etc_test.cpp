#include "kiln/blocks/etc.hpp"

#include <libdeflate.h>

#include "kiln/tests/support/block_trials.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

const BlockCodec rgb{encode_etc2_rgb, decode_etc2_rgb, Channels::rgb, 8};
const BlockCodec rgba{encode_etc2_rgba, decode_etc2_rgba, Channels::rgba, 16};
const BlockCodec r11{encode_eac_r, decode_eac_r, Channels::gray, 8};
const BlockCodec rg11{encode_eac_rg, decode_eac_rg, Channels::rg, 16};

uint32_t checksum_of_random_blocks(const BlockCodec& codec) {
  const Image image = codec.decode(codec.random_blocks(4096), 256, 256);
  return libdeflate_crc32(0, image.bytes().data(), image.bytes().size());
}

double psnr_on(const BlockCodec& codec, const Image& image, Quality quality) {
  return psnr_of(image, codec.round_trip(image, {.quality = quality}));
}

TEST_CASE("etc: random blocks of every mode decode as in Mesa") {
  // Of what Mesa 22.3 gives as floats, rounded to 8 bits.
  CHECK(checksum_of_random_blocks(rgb) == 0xB2BBF9D5);
  CHECK(checksum_of_random_blocks(rgba) == 0xAF489079);
  CHECK(checksum_of_random_blocks({nullptr, decode_etc2_rgba1, Channels::rgba, 8}) == 0x00438871);
  CHECK(checksum_of_random_blocks(r11) == 0xD6F9DDD0);
  CHECK(checksum_of_random_blocks(rg11) == 0xA1CD1D4A);
  CHECK(checksum_of_random_blocks({nullptr, decode_eac_r_signed, Channels::gray, 8}) == 0x8DFC1DAF);
  CHECK(checksum_of_random_blocks({nullptr, decode_eac_rg_signed, Channels::rg, 16}) == 0xC183227F);
}

TEST_CASE("etc: the specification's T block has its four colours") {
  // (13, 1, 8), (4, 12, 13) and distance 5, with the selectors 0 to 3 down the first column.
  const Image image = rgb.decode(Bytes{0xF9, 0x18, 0x4C, 0xDB, 0, 0x0C, 0, 0x0A}, 4, 4);
  CHECK(texel_of(image, 0, 0) == std::vector{221, 17, 136});
  CHECK(texel_of(image, 0, 1) == std::vector{100, 236, 253});
  CHECK(texel_of(image, 0, 2) == std::vector{68, 204, 221});
  CHECK(texel_of(image, 0, 3) == std::vector{36, 172, 189});
}

TEST_CASE("etc: solid blocks stay solid, and come back as near as the planar mode's 6 bits allow") {
  const Image image = trial_blocks(Blocks::solid, 128, 128, rgb.layout());
  for (const Quality quality : qualities) {
    const Image decoded = rgb.round_trip(image, {.quality = quality});
    CHECK(max_difference(image, decoded) < 3.5 / 255);
    CHECK(psnr_of(image, decoded) > 47);
    CHECK(decoded == block_means(decoded));
  }
}

TEST_CASE("etc: any two colours are kept to 4 bits, wherever they lie in a block") {
  const Image image = trial_blocks(Blocks::two_colors, 128, 128, rgb.layout());
  // Rounding to steps of 17 gives 34.3 dB, and ETC1's modes alone under 20.
  for (const Quality quality : qualities) CHECK(psnr_on(rgb, image, quality) > 34.3);
}

TEST_CASE("etc: gradients of any hue take the planar mode") {
  const Image image = trial_blocks(Blocks::gradient, 128, 128, rgb.layout());
  for (const Quality quality : qualities) CHECK(psnr_on(rgb, image, quality) > 47);
}

TEST_CASE("etc: black and white come back exactly") {
  Dice dice(1);
  std::array<double, size_t{32} * 32> ink{};
  for (double& texel : ink) texel = dice.integer(0, 1);
  for (const BlockCodec& codec : {rgb, rgba}) {
    const Image image =
        make_image(32, 32, codec.layout(), [&](int x, int y, int) { return ink[32 * y + x]; });
    for (const Quality quality : qualities) {
      CHECK(codec.round_trip(image, {.quality = quality}) == image);
    }
  }
}

TEST_CASE("etc: a harder search loses less, and none more than a block's mean would") {
  for (const BlockCodec& codec : {rgb, rgba, r11, rg11}) {
    for (const Blocks kind : {Blocks::noisy, Blocks::extreme}) {
      const Image image = trial_blocks(kind, 64, 64, codec.layout());
      double last = psnr_of(image, block_means(image)) + 2;
      for (const Quality quality : qualities) {
        const double psnr = psnr_on(codec, image, quality);
        CHECK(psnr >= last);
        last = psnr;
      }
    }
  }
}

TEST_CASE("etc: blocks that overhang the image hold its texels") {
  for (const BlockCodec& codec : {rgb, rgba, r11, rg11}) {
    for (const auto& [width, height] : {std::pair{1, 1}, {2, 7}, {37, 3}, {69, 10}}) {
      const Image image = trial_blocks(Blocks::solid, width, height, codec.layout());
      CHECK(max_difference(image, codec.round_trip(image)) < 3.5 / 255);
    }
  }
}

TEST_CASE("eac: every solid value is exact") {
  for (const BlockCodec& codec : {rgba, r11, rg11}) {
    const Image image = make_image(64, 64, codec.layout(), [&](int x, int y, int c) {
      const int block = y / 4 * 16 + x / 4;
      return c + 1 == codec.layout().channel_count() ? block / 255.0 : 0;
    });
    for (const Quality quality : qualities) {
      CHECK(codec.round_trip(image, {.quality = quality}) == image);
    }
  }
}

TEST_CASE("eac: 16-bit samples keep more than 8 bits") {
  const Image image = make_image(128, 16, rg11.layout().with(Sample::u16), [](int x, int y, int c) {
    return 0.3 + 0.4 * c + x * 3e-4 + y * 1e-4;
  });
  // Rounding to 8 bits gives 58.9 dB.
  CHECK(psnr_on(rg11, image, Quality::normal) > 68);
}

TEST_CASE("eac: opaque texels stay opaque, clear ones clear, and no multiplier is 0") {
  for (const unsigned seed : seeds(3)) {
    const Image image = trial_blocks(Blocks::mixed, 64, 64, rgba.layout(), seed);
    const Bytes blocks = rgba.encode(image, {.quality = qualities[seed % 3]});
    CHECK(count_changed_ends(image, rgba.decode(blocks, 64, 64)) == 0);
    int zeros = 0;
    for (size_t i = 1; i < blocks.size(); i += 16) zeros += blocks[i] < 16 ? 1 : 0;
    CHECK(zeros == 0);
  }
}

TEST_CASE("eac: every texel stays on its side of an alpha test") {
  for (const unsigned seed : seeds(6)) CHECK(keeps_alpha_tests(rgba, seed));
}

TEST_CASE("etc: the bytes are the same on every target and for any number of threads") {
  for (const BlockCodec& codec : {rgba, rg11}) {
    for (const Quality quality : qualities) {
      const Image image = trial_blocks(Blocks::mixed, 203, 90, codec.layout());
      CHECK(encodes_alike_everywhere(codec, image, {quality, 0.5F}));
    }
  }
}

TEST_CASE("etc: real textures come out as well as from the best other encoders") {
  REQUIRE_CORPUS();
  const std::vector<Image> colors = codec_corpus("colour", Channels::rgb);
  CHECK(mean_psnr(rgb, colors, Quality::fast) > 40.63);    // ISPC's ETC1.
  CHECK(mean_psnr(rgb, colors, Quality::normal) > 41.08);  // Convection Kernels.
  CHECK(mean_psnr(rgb, colors, Quality::best) > 41.13);

  const std::vector<Image> sprites = codec_corpus("alpha", Channels::rgba);
  CHECK(mean_psnr(rgba, sprites, Quality::normal) > 44.25);
  CHECK(mean_psnr(rgba, sprites, Quality::best) > 44.35);  // Convection Kernels.

  const std::vector<Image> normals = codec_corpus("normal", Channels::rg);
  CHECK(mean_psnr(rg11, normals, Quality::fast, Sample::u16) > 41.40 + 1.4);  // etcpak.
  CHECK(mean_psnr(rg11, normals, Quality::normal, Sample::u16) > 43.50);      // etc2comp.
  CHECK(mean_psnr(rg11, normals, Quality::best, Sample::u16) > 43.50 + 0.3);
}

}  // namespace
}  // namespace kiln::test
