#include <cmath>
#include <limits>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/core/small_floats.hpp"
#include "kiln/core/srgb.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

Image every_16_bit_value() {
  return make_image(256, 256, {Channels::gray, Sample::u16},
                    [](int x, int y, int) { return (256 * y + x) / 65535.0; });
}

}  // namespace

TEST_CASE("convert: integers survive the trip through floats at any width") {
  const auto channels =
      GENERATE(Channels::gray, Channels::gray_alpha, Channels::rgb, Channels::rgba);
  const auto sample = GENERATE(Sample::u8, Sample::u16);
  on_every_target([&] {
    for (const int width : {1, 7, 8, 9, 33}) {
      const Image image = noise_image(width, 3, {channels, sample});
      const Image floats = convert(image, image.layout().with(Sample::f32));
      CHECK(max_difference(image, floats) == 0);
      CHECK((convert(floats, image.layout()) == image));
    }
  });
}

TEST_CASE("convert: 16 bits round to the nearest byte") {
  const Image deep = every_16_bit_value();
  const Image expected = make_image(256, 256, {Channels::gray}, [](int x, int y, int) {
    const int byte = (256 * y + x + 128) / 257;
    return byte / 255.0;
  });
  on_every_target([&] { CHECK((convert(deep, {Channels::gray}) == expected)); });
}

TEST_CASE("convert: the sRGB curve matches its definition and undoes itself") {
  const Layout linear{Channels::gray, Sample::f32, Content::linear_color};
  const Image deep = every_16_bit_value();
  const Image bytes =
      make_image(256, 1, {Channels::gray}, [](int x, int, int) { return x / 255.0; });
  const Image expected = make_image(
      256, 256, linear, [&](int x, int y, int) { return srgb_to_linear(deep.value(x, y, 0)); });
  CHECK(srgb_to_linear(128 / 255.0) == Approx(0.2158605));
  on_every_target([&] {
    CHECK(max_difference(convert(deep, linear), expected) < 1e-6);
    CHECK((convert(expected, deep.layout()) == deep));
    CHECK((convert(convert(bytes, linear), bytes.layout()) == bytes));
  });
}

TEST_CASE("convert: gray is copied to RGB and alpha is never curved") {
  const Image gray = image_of(1, 1, {Channels::gray_alpha}, {128, 64});
  CHECK(samples_of(convert(gray, {Channels::rgba})) == std::vector{128, 128, 128, 64});
  CHECK(samples_of(convert(gray, {Channels::rgba, Sample::u8, Content::linear_color})) ==
        std::vector{55, 55, 55, 64});
  CHECK(samples_of(convert(image_of(1, 1, {Channels::rg}, {1, 2}), {Channels::rgba})) ==
        std::vector{1, 2, 0, 255});
}

TEST_CASE("convert: floats out of range are clamped and NaN becomes 0") {
  const Image wild = solid_image(1, 1, {Channels::rgba, Sample::f32, Content::data},
                                 {-3, 7, not_a_number, infinity});
  on_every_target([&] {
    CHECK(samples_of(convert(wild, wild.layout().with(Sample::u8))) == std::vector{0, 255, 0, 255});
  });
}

TEST_CASE("measure: repair leaves finite values and counts the others") {
  const Layout layout{Channels::rgba, Sample::f32};
  Image image = solid_image(2, 1, layout, {5, infinity, not_a_number, -infinity});
  CHECK(repair_non_finite(image) == 6);
  CHECK((image == solid_image(2, 1, layout, {5, 5, 0, 0})));
}

TEST_CASE("image: sizes past the limits are refused") {
  CHECK(error_of([] { check_image_size(32768, 8192); }).empty());
  CHECK(error_of([] { check_image_size(32769, 1); }).starts_with("limit"));
  CHECK(error_of([] { check_image_size(32768, 8193); }).starts_with("limit"));
  CHECK(error_of([] { check_image_size(0, 4); }).starts_with("invalid"));
}

TEST_CASE("small floats: known halves") {
  CHECK(pack_half(1) == 0x3C00);
  CHECK(pack_half(-2) == 0xC000);
  CHECK(pack_half(1.0F / 3) == 0x3555);
  CHECK(pack_half(0x1p-24F) == 0x0001);
  CHECK(pack_half(1e9F) == 0x7BFF);
  CHECK(pack_half(infinity) == 0x7BFF);
  CHECK(pack_half(not_a_number) == 0);
  CHECK(std::isinf(unpack_half(0x7C00)));
}

TEST_CASE("small floats: every half is the nearest to its neighbourhood and ties go to even") {
  int wrong = 0;
  for (uint16_t bits = 0; bits < 0x7BFF; ++bits) {
    const float low = unpack_half(bits);
    const float middle = (low + unpack_half(bits + 1)) / 2;
    wrong += pack_half(low) != bits || pack_half(std::nextafter(middle, 0.0F)) != bits ||
             pack_half(std::nextafter(middle, infinity)) != bits + 1 || pack_half(middle) % 2 != 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("small floats: packed colours are within half a step") {
  CHECK(pack_r11g11b10f({1, 1, 1}) == 0x781E03C0);
  CHECK(pack_rgb9e5({1, 1, 1}) == 0x84020100);
  CHECK(unpack_rgb9e5(pack_rgb9e5({1e9F, -1, not_a_number})) == std::array<float, 3>{65408, 0, 0});
  CHECK(unpack_r11g11b10f(pack_r11g11b10f({1e9F, -1, 1e9F})) ==
        std::array<float, 3>{65024, 0, 64512});
  double worst_shared = 0;
  double worst_blue = 0;
  for (int step = 0; step < 20000; ++step) {
    const float value = 0.001F * std::exp2(static_cast<float>(step) / 800);
    const std::array rgb{value / 3, value / 2, value};
    worst_shared =
        std::max<double>(worst_shared, std::abs(unpack_rgb9e5(pack_rgb9e5(rgb))[2] / value - 1));
    worst_blue = std::max<double>(worst_blue,
                                  std::abs(unpack_r11g11b10f(pack_r11g11b10f(rgb))[2] / value - 1));
  }
  CHECK(worst_shared <= 1.0 / 511);
  CHECK(worst_blue <= 1.0 / 64);
}

}  // namespace kiln::test
