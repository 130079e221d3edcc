#include <libdeflate.h>

#include <cmath>
#include <set>

#include "kiln/blocks/bc.hpp"
#include "kiln/core/convert.hpp"
#include "kiln/core/small_floats.hpp"
#include "kiln/tests/support/block_trials.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

const BlockCodec bc6h{encode_bc6h, decode_bc6h, Channels::rgb, 16};
const Layout light = bc6h.layout().with(Sample::f32);

double storable(double value) { return unpack_half(pack_unsigned_float<10>(value)); }

/// Light from 2^low to 2^high, whose logarithms are those blocks.
Image trial_light(Blocks kind, int width, int height, double low, double high, unsigned seed = 1) {
  const Image stops = trial_blocks(kind, width, height, bc6h.layout(), seed);
  return make_image(width, height, light, [&](int x, int y, int c) {
    return storable(std::exp2(low + (high - low) * stops.value(x, y, c)));
  });
}

struct Loss {
  double stops = 0;        ///< The root mean square, over the image.
  double worst_block = 0;  ///< Likewise, over a block.
  double flux = 0;         ///< The share lost or gained, in the worst channel.
};

/// The image's sides are multiples of 4.
Loss loss_on(const Image& image, Quality quality) {
  const Image decoded = bc6h.round_trip(image, {.quality = quality});
  std::vector<double> blocks(image.texel_count() / 16);
  Loss loss;
  for (int c = 0; c < 3; ++c) {
    double given = 0;
    double kept = 0;
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        const double before = storable(image.value(x, y, c));
        const double after = decoded.value(x, y, c);
        const double miss = std::log2((after + 0x1p-10) / (before + 0x1p-10));
        blocks[y / 4 * (image.width() / 4) + x / 4] += miss * miss / 48;
        given += before;
        kept += after;
      }
    }
    loss.flux = std::max(loss.flux, std::abs(kept / given - 1));
  }
  for (const double block : blocks) loss.stops += block / static_cast<double>(blocks.size());
  return {std::sqrt(loss.stops), std::sqrt(std::ranges::max(blocks)), loss.flux};
}

TEST_CASE("bc6h: random blocks of every mode decode as in Mesa") {
  const auto checksum = [](BlockDecoder decoder) {
    Image image(256, 256, light);
    decoder(bc6h.random_blocks(4096), image);
    return libdeflate_crc32(0, image.bytes().data(), image.bytes().size());
  };
  CHECK(checksum(decode_bc6h) == 0x1FCA5CAB);
  CHECK(checksum(decode_bc6h_signed) == 0x1833868F);
}

TEST_CASE("bc6h: every half float is exact in a solid block") {
  const Image image = make_image(4 * 128, 4 * 83, light, [](int x, int y, int c) {
    return unpack_half((3 * (y / 4 * 128 + x / 4) + c) % 0x7C00);
  });
  for (const Quality quality : qualities) {
    CHECK(bc6h.round_trip(image, {.quality = quality}) == image);
  }
}

TEST_CASE("bc6h: blocks that overhang the image hold its texels") {
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 7}, {37, 3}, {69, 10}}) {
    const Image image = trial_light(Blocks::solid, width, height, -10, 10);
    CHECK(bc6h.round_trip(image) == image);
  }
}

TEST_CASE("bc6h: NaN and negative light become 0, and infinite light the limit") {
  const std::array<double, 6> given{NAN, -0.0, -3, -INFINITY, INFINITY, 1e9};
  const Image image = make_image(24, 4, light, [&](int x, int, int) { return given[x / 4]; });
  CHECK(bc6h.round_trip(image) ==
        make_image(24, 4, light, [](int x, int, int) { return x < 16 ? 0 : max_half; }));
}

TEST_CASE("bc6h: blocks of nothing but 0 and the limit are exact") {
  const Image noise = noise_image(32, 32, bc6h.layout());
  const Image image = make_image(
      32, 32, light, [&](int x, int y, int) { return noise.value(x, y, 0) < 0.5 ? 0 : max_half; });
  for (const Quality quality : qualities) {
    CHECK(bc6h.round_trip(image, {.quality = quality}) == image);
  }
}

TEST_CASE("bc6h: no difference wraps round, whatever a block spans") {
  std::set<int> modes;
  for (const double span : {0.01, 0.1, 0.3, 0.6, 1.0, 2.0, 4.0, 8.0, 16.0}) {
    const Image image = trial_light(Blocks::mixed, 64, 64, -2, span - 2);
    for (const Quality quality : qualities) {
      INFO(span << " stops at quality " << static_cast<int>(quality));
      // A block's mean colour is never further from its texels than half of their span.
      CHECK(loss_on(image, quality).worst_block < span / 2);
      const Bytes blocks = bc6h.encode(image, {.quality = quality});
      for (size_t i = 0; i < blocks.size(); i += 16) {
        modes.insert(blocks[i] & ((blocks[i] & 2) == 0 ? 3 : 31));
      }
    }
  }
  CHECK(modes.size() == 14);
}

TEST_CASE("bc6h: a sun keeps its flux, and ruins no block round it") {
  for (const unsigned seed : seeds(24)) {
    Dice dice(seed);
    const double sun_x = dice.number(20, 24);
    const double sun_y = dice.number(12, 16);
    const double radius = dice.number(0.3F, 2);
    const double peak = dice.pick({2e3, 6e4, 1e6});
    const Image sky = make_image(64, 32, light, [&](int x, int y, int c) {
      const double sun =
          peak * std::exp(-0.5 * std::pow(std::hypot(x - sun_x, y - sun_y) / radius, 2));
      return (0.3 + 0.3 * c) * (1 + 0.01 * y) + sun * (1 - 0.25 * c);
    });
    INFO("seed " << seed);
    const Loss loss = loss_on(sky, qualities[seed % 3]);
    CHECK(loss.flux < 0.01);
    // One subset over 18 stops has levels more than a stop apart, which is this much on average.
    CHECK(loss.worst_block < 0.5);
  }
}

TEST_CASE("bc6h: noise, whose logarithms lose much of its light, keeps its flux") {
  const Image noise = noise_image(64, 64, light);
  const Image image = make_image(
      64, 64, light, [&](int x, int y, int c) { return std::exp2(6 * noise.value(x, y, c)); });
  for (const Quality quality : qualities) CHECK(loss_on(image, quality).flux < 0.01);
}

TEST_CASE("bc6h: the bytes are the same on every target and for any number of threads") {
  for (const double span : {1, 24}) {
    const Image image = trial_light(Blocks::mixed, 203, 90, -9, span - 9);
    for (const Quality quality : qualities) {
      CHECK(encodes_alike_everywhere(bc6h, image, {.quality = quality}));
    }
  }
}

TEST_CASE("bc6h: real skies come out better than from ISPC, and keep their flux") {
  REQUIRE_CORPUS();
  struct Sky {
    const char* file;
    double worst_block;  ///< With ISPC's setting "basic".
  };
  std::array<double, 3> means{};
  for (const Sky& sky : {Sky{"rooitou_park_1k.hdr", 0.45},
                         {"st_fagans_interior_1k.hdr", 0.26},
                         {"night.exr", 2.22}}) {
    const Image source = load_image(corpus() / "environments" / sky.file);
    const Image image = convert(source, source.layout().with(Channels::rgb).with(Sample::f32));
    for (size_t k = 0; k < 3; ++k) {
      INFO(sky.file << " at quality " << k);
      const Loss loss = loss_on(image, qualities[k]);
      CHECK(loss.flux < 0.01);
      CHECK(loss.worst_block < 1.25 * sky.worst_block);
      means[k] += loss.stops / 3;
    }
  }
  CHECK(means[0] < 0.0496);         // Its "fast".
  CHECK(means[1] < 0.0488);         // "basic".
  CHECK(means[2] < 0.0482 * 0.98);  // "slow".
}

}  // namespace
}  // namespace kiln::test
