#include <algorithm>
#include <cstdlib>
#include <random>
#include <utility>

#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/bytes/run_deflate.hpp"
#include "kiln/formats/images/png_filters.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

/// By libdeflate, and by zlib, which is stricter about codes.
void check_runs_unpack(const Bytes& bytes) {
  const Bytes packed = pack_zlib_runs(bytes);
  CHECK((unpack_zlib(packed, bytes.size()) == bytes));
  ByteView raw = ByteView(packed).subspan(2);
  Bytes unpacked(bytes.size() + 1);
  const auto zlib = make_deflate_unpacker();
  unpacked.resize(zlib->step(raw, unpacked));
  CHECK(zlib->has_ended());
  CHECK(raw.size() == 4);
  CHECK((unpacked == bytes));
}

size_t checked_png_size(const Image& image) {
  const Bytes file = encode(Texture(image), {.container = Container::png});
  CHECK(max_difference(decode_texture(file, {}).texture.base(), image) == 0);
  return file.size();
}

}  // namespace

TEST_CASE("run deflate: runs of every length unpack, at the end of the data too") {
  Bytes all;
  for (size_t length = 0; length < 600; ++length) {
    CAPTURE(length);
    check_runs_unpack(Bytes(length, 7));
    all.insert(all.end(), length, static_cast<uint8_t>(length));
  }
  check_runs_unpack(all);
}

TEST_CASE("run deflate: runs and noise unpack across blocks") {
  Dice dice(1);
  Bytes bytes;
  while (bytes.size() < 800000) {
    const Bytes noise = dice.bytes(dice.integer(0, 3000));
    bytes.insert(bytes.end(), noise.begin(), noise.end());
    bytes.insert(bytes.end(), dice.integer(0, 3000), 0);
  }
  check_runs_unpack(bytes);
  bytes.resize(size_t{1} << 19);
  check_runs_unpack(bytes);
  CHECK(pack_zlib_runs(Bytes(1000000)).size() < 2000);
}

TEST_CASE("run deflate: Fibonacci's counts, which make the deepest tree, fit 15 bits") {
  Bytes bytes;
  size_t count = 2;
  size_t next = 3;
  for (uint8_t symbol = 1; symbol < 23; ++symbol) {
    bytes.insert(bytes.end(), count, symbol);
    count = std::exchange(next, count + next);
  }
  std::ranges::shuffle(bytes, std::mt19937(1));
  check_runs_unpack(bytes);
}

TEST_CASE("png: both forms of Paeth's predictor are the specification's") {
  int wrong = 0;
  for (int all = 0; all < 1 << 24; ++all) {
    const int left = all & 255;
    const int up = all >> 8 & 255;
    const int corner = all >> 16;
    const auto miss = [&](int value) { return std::abs(left + up - corner - value); };
    const int expected = std::ranges::min({left, up, corner}, {}, miss);
    wrong += paeth_of_bytes(left, up, corner) == expected ? 0 : 1;
    wrong += paeth_predictor<int16_t>(left, up, corner) == expected ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("png: grain costs little more than its entropy, and a pattern far less") {
  const int side = GENERATE(128, 700);
  const Layout gray{Channels::gray, Sample::u8, Content::data};
  const Image noise = noise_image(side, side, gray);
  // The differences of four even levels have 2.66 bits of entropy.
  const auto grain = [&](int x, int y, int) { return (*noise.texel(x, y) >> 6) / 255.0; };
  CHECK(checked_png_size(make_image(side, side, gray, grain)) < 2.7 * side * side / 8);
  const auto tiles = [&](int x, int y, int) { return *noise.texel(x % 16, y % 16) / 255.0; };
  CHECK(checked_png_size(make_image(side, side, gray, tiles)) < 0.1 * side * side);
}

TEST_CASE("png: a pattern is found between strips of noise") {
  const Layout rgb{Channels::rgb, Sample::u8, Content::data};
  const Image noise = noise_image(1024, 1024, rgb);
  const Image trim = make_image(1024, 1024, rgb, [&](int x, int y, int channel) {
    const bool is_noise = (y + 80) % 128 < 32 || (y + 91) % 171 < 10;
    const uint8_t* texel = is_noise ? noise.texel(x, y) : noise.texel(x % 32, y % 32);
    return (120 + texel[channel] % 16) / 255.0;
  });
  // Without matches it would take four bits a sample.
  CHECK(checked_png_size(trim) < 1024 * 1024);
}

}  // namespace kiln::test
