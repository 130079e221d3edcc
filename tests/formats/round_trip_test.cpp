#include <cmath>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/archives/zip_writer.hpp"
#include "kiln/formats/files/file_source.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

// Whatever is written, in a size and of a content that the dice choose, reads back the same.
namespace kiln::test {
namespace {

Image any_image(Dice& dice, int width, int height, Layout layout) {
  if (layout.sample != Sample::f32) {
    return {width, height, layout, dice.bytes(layout.texel_bytes() * width * height)};
  }
  // Eleven bits, which halves hold exactly.
  return make_image(width, height, layout, [&](int, int, int) {
    const int mantissa = dice.integer(-2047, 2047);
    return std::ldexp(mantissa, dice.integer(-20, 4));
  });
}

int any_side(Dice& dice) { return dice.one_in(8) ? dice.integer(120, 300) : dice.integer(1, 40); }

/// With what has to be quoted or escaped somewhere, and letters of two to four bytes.
std::string any_text(Dice& dice) {
  std::string text;
  for (int count = dice.integer(0, 8); count > 0; --count) {
    text += dice.pick(
        {"a", "Z", " ", "\"", "\\", "//", "/*", "*/", ",]", ",}", "\n", "\x01", "é", "語", "🔥"});
  }
  return text;
}

Texture any_texture(Dice& dice, Layout layout) {
  Texture texture;
  texture.shape = dice.pick({Shape::flat, Shape::cube, Shape::volume, Shape::array});
  const int width = dice.integer(1, 33);
  const int height = texture.shape == Shape::cube ? width : dice.integer(1, 33);
  int images = dice.integer(2, 9);
  if (texture.shape == Shape::flat) images = 1;
  if (texture.shape == Shape::cube) images = 6;
  const bool is_volume = texture.shape == Shape::volume;
  texture.levels.resize(dice.integer(1, full_mip_count(width, height, is_volume ? images : 1)));
  for (int level = 0; level < std::ssize(texture.levels); ++level) {
    for (int i = 0; i < (is_volume ? mip_size(images, level) : images); ++i) {
      texture.levels[level].push_back(
          any_image(dice, mip_size(width, level), mip_size(height, level), layout));
    }
  }
  texture.metadata["note"] = any_text(dice);
  return texture;
}

Json any_json(Dice& dice, int depth) {
  switch (dice.integer(0, depth < 5 ? 7 : 4)) {
    case 0: return {};
    case 1: return dice.one_in(2);
    case 2: return dice.pick<int64_t>({0, -1, INT64_MIN, INT64_MAX, dice.integer(-99999, 99999)});
    case 3: return std::pow(3.1, dice.number(-300, 20));
    case 4: return any_text(dice);
    case 5: {
      Json::Array items(dice.integer(0, 4));
      for (Json& item : items) item = any_json(dice, depth + 1);
      return items;
    }
    default: {
      Json object = Json::Object();
      for (int count = dice.integer(0, 4); count > 0; --count)
        object[any_text(dice)] = any_json(dice, depth + 1);
      return object;
    }
  }
}

}  // namespace

TEST_CASE("round trips: pictures") {
  for (const unsigned seed : seeds(150)) {
    Dice dice(seed);
    const auto [container, sample] =
        dice.pick<std::pair<Container, Sample>>({{Container::png, Sample::u8},
                                                 {Container::png, Sample::u16},
                                                 {Container::tga, Sample::u8},
                                                 {Container::webp, Sample::u8},
                                                 {Container::tif, Sample::u16},
                                                 {Container::exr, Sample::f32}});
    const Channels channels = picture_channels(dice.integer(1, 4));
    const int width = any_side(dice);
    const Image image =
        any_image(dice, width, any_side(dice), {channels, sample, Content::data, Alpha::data});
    const Bytes file =
        encode(Texture(image), {.container = container, .png_level = dice.integer(1, 12)});
    CAPTURE(seed);
    CHECK(max_difference(decode_texture(file, {.keep_zero_alpha = true}).texture.base(), image) ==
          0);
  }
}

TEST_CASE("round trips: Radiance keeps whatever it can hold") {
  for (const unsigned seed : seeds(40)) {
    Dice dice(seed);
    const int width = any_side(dice);
    const Image texels = any_image(dice, width, dice.integer(1, 5), {Channels::rgba});
    // Three mantissas of eight bits, and the exponent that they share.
    const Image image = make_image(
        width, texels.height(), {Channels::rgb, Sample::f32, Content::linear_color},
        [&](int x, int y, int channel) {
          return std::ldexp(texels.texel(x, y)[channel], texels.texel(x, y)[3] % 64 - 40);
        });
    CAPTURE(seed);
    CHECK((decode_texture(encode(Texture(image), {Container::hdr})).texture.base() == image));
  }
}

TEST_CASE("round trips: textures of any shape, with any part of their mips") {
  for (const unsigned seed : seeds(200)) {
    Dice dice(seed);
    const PixelFormat& format = pixel_format(
        dice.pick({"r8", "rg8", "rgba8", "r16", "r16f", "rg16f", "rgba16f", "rgba32f"}));
    const Container container = dice.pick({Container::ktx2, Container::ktx, Container::dds});
    const Texture texture =
        any_texture(dice, {format.channels, format.sample, Content::data, Alpha::data});
    const bool zstd = container == Container::ktx2 && dice.one_in(2);
    const Texture back = decode_texture(encode(texture, {container, &format, zstd})).texture;
    CAPTURE(seed);
    CHECK(back.shape == texture.shape);
    if (container != Container::dds) CHECK(back.metadata.at("note") == texture.metadata.at("note"));
    const auto same_texels = [](const Image& a, const Image& b) {
      return max_difference(a, b) == 0;
    };
    CHECK(std::ranges::equal(back.levels, texture.levels, [&](const auto& a, const auto& b) {
      return std::ranges::equal(a, b, same_texels);
    }));
  }
}

TEST_CASE("round trips: JSON, though its reader forgives comments and commas") {
  for (const unsigned seed : seeds(500)) {
    Dice dice(seed);
    const Json value = any_json(dice, 0);
    const std::string text = value.dump(dice.integer(-1, 2));
    CAPTURE(seed, text);
    CHECK((Json::parse(text) == value));
  }
}

TEST_CASE("round trips: zips") {
  const Sandbox box;
  for (const unsigned seed : seeds(40)) {
    Dice dice(seed);
    std::map<std::string, Bytes> entries;
    MemorySink sink;
    ZipWriter zip(sink);
    for (int i = dice.integer(1, 12); i > 0; --i) {
      const std::string name = dice.pick({"", "maps/", "a b/é/語/"}) + std::to_string(i);
      // What looks packed is stored, so an end record within it stays in sight.
      Bytes& bytes = entries[name] = dice.bytes(dice.pick({0, 1, 40, 5000, 70'000}));
      if (dice.one_in(3) && bytes.size() >= 40)
        std::ranges::copy(bytes_of(std::string_view("\x89PNGPK\5\6")), bytes.begin());
      zip.add(name, bytes);
    }
    zip.finish(any_text(dice));
    const Path file = fmt::format("{}.zip", seed);
    box.write(file, sink.bytes());
    CAPTURE(seed);
    for (const auto& [name, bytes] : entries) CHECK((disk().read(box / file / name) == bytes));
  }
}

}  // namespace kiln::test
