#include "kiln/blocks/uastc.hpp"

#include <libdeflate.h>

#include "kiln/blocks/etc.hpp"
#include "kiln/tests/support/block_trials.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"
#include "kiln/tests/support/uastc_transcoder.hpp"

namespace kiln::test {
namespace {

const BlockCodec uastc_rgb{encode_uastc, decode_uastc, Channels::rgb, 16};
const BlockCodec uastc_rgba{encode_uastc, decode_uastc, Channels::rgba, 16};
const BlockCodec as_bc7{encode_uastc, decode_uastc_as_bc7, Channels::rgba, 16};
const BlockCodec as_etc{encode_uastc, decode_uastc_as_etc2, Channels::rgba, 16};

TEST_CASE("uastc: random blocks of every mode decode as in three.js") {
  // Of what its transcoder gives, with magenta for the 588 blocks that it refuses.
  const Image image = uastc_rgba.decode(uastc_rgba.random_blocks(16384), 512, 512);
  CHECK(libdeflate_crc32(0, image.bytes().data(), image.bytes().size()) == 0xFB81528E);
}

TEST_CASE("uastc: solid blocks are exact at any size, and near as ETC") {
  for (const BlockCodec& codec : {uastc_rgb, uastc_rgba}) {
    for (const auto& [width, height] : {std::pair{1, 1}, {2, 7}, {37, 3}, {130, 130}}) {
      const Image image = trial_blocks(Blocks::solid, width, height, codec.layout());
      CHECK(codec.round_trip(image) == image);
      CHECK(max_difference(image, as_etc.round_trip(image)) < 4.5 / 255);
    }
  }
}

TEST_CASE("uastc: any two colours are kept to within 1, wherever they lie in a block") {
  for (const BlockCodec& codec : {uastc_rgb, uastc_rgba}) {
    const Image image = trial_blocks(Blocks::two_colors, 64, 64, codec.layout());
    for (const Quality quality : qualities) {
      CHECK(max_difference(image, codec.round_trip(image, {.quality = quality})) < 1.5 / 255);
    }
  }
}

TEST_CASE("uastc: a harder search loses less") {
  for (const BlockCodec& codec : {uastc_rgb, uastc_rgba}) {
    for (const Blocks kind : {Blocks::gradient, Blocks::noisy, Blocks::extreme}) {
      const Image image = trial_blocks(kind, 64, 64, codec.layout());
      double last = kind == Blocks::gradient ? 44 : psnr_of(image, block_means(image)) + 2;
      for (const Quality quality : qualities) {
        const double psnr = psnr_of(image, codec.round_trip(image, {.quality = quality}));
        CAPTURE(kind, quality, codec.channels);
        CHECK(psnr >= last);
        last = psnr;
      }
    }
  }
}

TEST_CASE("uastc: colour comes out better than in ETC2, which has half the bits") {
  const BlockCodec etc2{encode_etc2_rgb, decode_etc2_rgb, Channels::rgb, 8};
  for (const Blocks kind : {Blocks::noisy, Blocks::extreme}) {
    const Image image = trial_blocks(kind, 64, 64, uastc_rgb.layout());
    CHECK(psnr_of(image, uastc_rgb.round_trip(image, {Quality::fast})) >
          psnr_of(image, etc2.round_trip(image, {Quality::best})));
  }
}

TEST_CASE("uastc: decoded random blocks lose little when they are encoded again") {
  const Bytes blocks = uastc_rgba.random_blocks(4096);
  const Image image = uastc_rgba.decode(blocks, 256, 256);
  CHECK(psnr_of(image, uastc_rgba.round_trip(image, {.quality = Quality::best})) > 40);
}

TEST_CASE("uastc: opaque texels stay opaque and clear ones clear, as ETC too") {
  for (const unsigned seed : seeds(3)) {
    const Image image = trial_blocks(Blocks::mixed, 64, 64, uastc_rgba.layout(), seed);
    for (const BlockCodec& codec : {uastc_rgba, as_etc}) {
      CHECK(count_changed_ends(image, codec.round_trip(image, {qualities[seed % 3]})) == 0);
    }
  }
  const Image colors = trial_blocks(Blocks::mixed, 64, 64, uastc_rgb.layout());
  CHECK(mean_of(uastc_rgba.round_trip(colors), 3) == 1);
}

TEST_CASE("uastc: every texel stays on its side of an alpha test") {
  for (const unsigned seed : seeds(6)) CHECK(keeps_alpha_tests(uastc_rgba, seed));
}

TEST_CASE("uastc: the bytes are the same on every target and for any number of threads") {
  for (const BlockCodec& codec : {uastc_rgb, uastc_rgba}) {
    const Image image = trial_blocks(Blocks::mixed, 203, 90, codec.layout());
    for (const Quality quality : qualities) {
      CHECK(encodes_alike_everywhere(codec, image, {quality, 0.5F}));
    }
  }
}

TEST_CASE("uastc: real textures come out as well as from Basis Universal, however transcoded") {
  REQUIRE_CORPUS();
  struct Peer {
    const char* kind;
    Channels channels;
    double level_2, level_2_as_bc7, level_2_as_etc, level_3;
  };
  for (const Peer& peer : {Peer{"colour", Channels::rgb, 49.54, 47.95, 39.77, 49.83},
                           Peer{"alpha", Channels::rgba, 44.57, 44.06, 41.33, 44.71},
                           Peer{"normal", Channels::rgb, 37.40, 37.25, 26.58, 37.80}}) {
    CAPTURE(peer.kind);
    const std::vector<Image> images = codec_corpus(peer.kind, peer.channels);
    CHECK(mean_psnr(uastc_rgba, images, Quality::fast) > peer.level_2 - 0.1);
    CHECK(mean_psnr(uastc_rgba, images, Quality::normal) > peer.level_3);
    CHECK(mean_psnr(uastc_rgba, images, Quality::best) > peer.level_3 + 0.15);
    CHECK(mean_psnr(as_bc7, images, Quality::normal) > peer.level_2_as_bc7 + 0.2);
    CHECK(mean_psnr(as_etc, images, Quality::normal) > peer.level_2_as_etc - 0.3);
  }
}

}  // namespace
}  // namespace kiln::test
